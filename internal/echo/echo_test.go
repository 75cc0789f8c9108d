package echo

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// recalling returns a finder that has only the fingerprints of the secrets.
func recalling(secrets ...string) *Finder {
	first, later := New([]byte("key")), New([]byte("key"))
	for _, secret := range secrets {
		for _, fingerprint := range first.Learn(secret) {
			later.Recall(fingerprint)
		}
	}
	return later
}

func TestASecretIsFoundByItsPrint(t *testing.T) {
	for _, c := range []struct{ secret, text, want string }{
		{"739184265", "pin=739184265; x7391842650", "pin=#; x#0"},
		{"0042917", "42917 and 0042917", "# and #"},
		{"my p@ss/w+rd", "a\n50% off my%20p%40ss/w%2brd\nb\n?q=my+p%40ss%2Fw%2Brd", "a\n#\nb\n#"},
		{
			`it's "wörd"/😀`,
			`it&#x27;s &quot;w&ouml;rd&quot;/😀` + "\n" + `it\'s \"w\u00f6rd\"\/\ud83d\ude00`,
			"#\n#",
		},
		{"hunter2", `hunter2 & 50%25 \n`, `# & 50%25 \n`},
		{"Transfer2024!", "Transfer the rent, Transfer2024", "Transfer the rent, Transfer2024"},
		{"000000123", strings.Repeat("0", 500), strings.Repeat("0", 500)},
		{"hunter2", "aHVudGVyMg==", "#=="},
		{"abab12ab", "abab12abab12ab", "#"},
		{"1234", "pin1234, not 51234 or 12345", "pin#, not 51234 or 12345"},
		{"ab", "ab", "ab"},
		{"  ", "a  b", "a  b"},
		{"123", strings.Repeat("123 ", 100), strings.Repeat("# ", 100)},
	} {
		if got := recalling(c.secret).Replace(c.text, "#"); got != c.want {
			t.Errorf("%q in %q: %q, want %q", c.secret, c.text, got, c.want)
		}
	}
}

func TestAPrintIsUselessUnderAnotherKey(t *testing.T) {
	other := New([]byte("other"))
	for _, fingerprint := range append(New([]byte("key")).Learn("739184265"), "", "zz") {
		other.Recall(fingerprint)
	}
	if got := other.Replace("739184265", "#"); got != "739184265" {
		t.Error(got)
	}
}

func TestAForkTeachesItsParentNothing(t *testing.T) {
	parent := recalling("first-secret")
	fork := parent.Fork()
	if fork.Learn("first-secret") != nil || fork.Learn("second-secret") == nil {
		t.Error("only a new secret has prints")
	}
	const text = "first-secret second-secret"
	got := fork.Replace(text, "#") + ", " + parent.Replace(text, "#")
	if got != "# #, # second-secret" {
		t.Error(got)
	}
}

func TestATextThatWouldCostTooMuchIsReplacedWhole(t *testing.T) {
	var secrets []string
	for n := range 1000 {
		secrets = append(secrets, "secret"+strings.Repeat("x", n))
	}
	f := recalling(secrets...)
	if got := f.Replace("secret"+strings.Repeat("y", 1000), "#"); got != "#" {
		t.Error(got)
	}
	mark := strings.Repeat("#", 30)
	if got := recalling("secret").Replace(strings.Repeat("secret ", 1000), mark); got != mark {
		t.Errorf("%d bytes", len(got))
	}
}

func TestPropertyItFindsWhatASearchWould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`[xy]{6,9}`).Draw(t, "secret")
		text := rapid.StringMatching(`[xy]{0,60}`).Draw(t, "text")
		got := recalling(secret).Replace(text, "#")
		if strings.Contains(got, secret) || (got != text) != strings.Contains(text, secret) {
			t.Fatal(got)
		}
	})
}
