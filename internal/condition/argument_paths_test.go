package condition

import (
	"fmt"
	"testing"
)

func TestArgumentPaths(t *testing.T) {
	for text, want := range map[string]string{
		`args.a["b"].c > 1 && principal.d`:      "[{[a b c] false}]",
		`!has(args.a) || !has(args.a.b)`:        "[{[a b] true}]",
		`has(args.a) && args.a.b == args.c`:     "[{[a b] true} {[c] false}]",
		`"b" in args.a`:                         "[{[a b] true}]",
		`args.a in ["b"] && data.t[args.c].d`:   "[{[a] false} {[c] false}]",
		`args.a[0].b == args.c[target].d`:       "[{[a] false} {[c] false}]",
		`args.a.exists(x, has(x.b))`:            "[{[a] false}]",
		`!args.holds("card") && size(args) > 0`: "[]",
	} {
		if got := fmt.Sprint(ArgumentPaths(text)); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
