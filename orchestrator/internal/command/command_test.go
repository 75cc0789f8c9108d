package command

import (
	"context"
	"errors"
	"net"
	"os"
	"strings"
	"testing"
	"time"
)

func TestValuesFillArgumentsInOnePass(t *testing.T) {
	c := child(t, "arguments", "{a}", "--grep={b}", "x{b}{c}", "@{{u}}", "{{{c}}}", "{c}")
	values := map[string]string{"a": "two words; $(id) {b}", "b": "-v", "c": ""}
	got, err := c.Run(t.Context(), values)
	must(t, err)
	if want := `["two words; $(id) {b}" "--grep=-v" "x-v" "@{u}" "{}" ""]`; got.Text != want {
		t.Errorf("got %s, want %s", got.Text, want)
	}
}

func TestRefusedValues(t *testing.T) {
	for _, c := range []struct{ argument, value, want string }{
		{"{x}", "--output=f", "may not become an option"},
		{"{x}", "-", "may not become an option"},
		{"{x}", "+quit", "may not become an option"},
		{"{x}.txt", "@file", "may not become an option"},
		{"{x}-rf", "", "may not become an option"},
		{"{empty}{x}", "-v", "may not become an option"},
		{"--{x}", "force", "complete an option"},
		{"a{x}", "b\x00", "NUL or a line break"},
		{"--a={x}", "b\nc", "NUL or a line break"},
		{"{x}", "b\rc", "NUL or a line break"},
		{"{missing}", "", "needs {missing}"},
	} {
		values := map[string]string{"x": c.value, "empty": ""}
		_, err := child(t, "arguments", c.argument).Run(t.Context(), values)
		wantError(t, err, c.want)
	}
}

func TestOutput(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("here", []byte("found"), 0o600))
	for _, c := range []struct {
		args     []string
		maxBytes int
		want     Output
	}{
		{[]string{"print", "abé"}, 4, Output{"abé", false}},
		{[]string{"print", "abé"}, 3, Output{"ab", true}},
		{[]string{"garble"}, 0, Output{"a\uFFFDb", false}},
		{[]string{"stdin"}, 0, Output{"0", false}},
		{[]string{"cat", "here"}, 0, Output{"found", false}},
	} {
		command := child(t, c.args...)
		command.MaxBytes = c.maxBytes
		if got, err := command.Run(t.Context(), nil); err != nil || got != c.want {
			t.Errorf("%q: got %+v, %v, want %+v", c.args, got, err, c.want)
		}
	}
}

func TestKeysAreNotPassedOn(t *testing.T) {
	keys := []string{"OPENAI_API_KEY", "GEMINI_API_KEY", "other_apikey", "INTERLOCK_TOKEN"}
	for _, name := range keys {
		t.Setenv(name, "not-for-children")
	}
	t.Setenv("ORDINARY", "kept")
	got, err := child(t, "environment").Run(t.Context(), nil)
	must(t, err)
	leaked := strings.Contains(got.Text, "not-for-children")
	kept := strings.Contains(got.Text, "ORDINARY=kept")
	if leaked || !kept {
		t.Errorf("a key was passed on: %v; an ordinary variable was: %v", leaked, kept)
	}
}

func TestFailures(t *testing.T) {
	_, err := child(t, "fail", "no such branch").Run(t.Context(), nil)
	wantError(t, err, "exit status 3: no such branch")

	_, err = child(t, "fail", strings.Repeat("e", 5000)).Run(t.Context(), nil)
	wantError(t, err, ": "+strings.Repeat("e", stderrBytes)+" [cut]")

	_, err = Command{Argv: []string{"no-such-program"}}.Run(t.Context(), nil)
	wantError(t, err, "no-such-program")
}

func TestDeadline(t *testing.T) {
	c := child(t, "hold", listen(t).Addr().String())
	c.Timeout = 50 * time.Millisecond
	_, err := c.Run(t.Context(), nil)
	wantError(t, err, "not finished after 50ms")
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("%v is not a deadline error", err)
	}
}

func listen(t *testing.T) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}
