package condition

import (
	"fmt"
	"testing"
)

func answer(yes bool, err error) string {
	if err != nil {
		return "error"
	}
	return fmt.Sprint(yes)
}

func TestInFolder(t *testing.T) {
	for _, c := range []struct{ path, folder, want string }{
		{"/srv/app", "/srv/app/", "true"},
		{"/srv//app/./a.txt", "/srv/app", "true"},
		{"/srv/app/..a", "/srv/app", "true"},
		{`c:\Srv\App\a.txt`, "C:/srv/app", "true"},
		{"/srv/app-old/a", "/srv/app", "false"},
		{"/srv/App/a", "/srv/app", "false"},
		{"/srv", "/srv/app", "false"},
		{"/c:/srv/a", `C:\srv`, "false"},
		{"/srv/app/../app/a", "/srv/app", "error"},
		{`/srv/app/..\a`, "/srv/app", "error"},
		{"/srv/app/a\x00", "/srv/app", "error"},
		{"~/a", "/", "error"},
		{"/srv/app/a", "srv", "error"},
		{"/srv/app/a", "/srv/*", "error"},
		{`C:\srv\.env.`, `C:\srv`, "error"},
		{`C:\srv\a:stream`, `C:\srv`, "error"},
	} {
		if got := answer(inFolder(c.path, c.folder)); got != c.want {
			t.Errorf("%q in %q: %s, want %s", c.path, c.folder, got, c.want)
		}
	}
}

func TestInDomain(t *testing.T) {
	for url, want := range map[string]string{
		"https://example.com":               "true",
		"HTTP://API.Example.COM.:8443/a":    "true",
		"https://notexample.com":            "false",
		"https://example.com.evil.test":     "false",
		"https://evil.test/example.com":     "false",
		"https://evil.test#.example.com":    "false",
		"https://example.com@evil.test":     "error",
		`https://evil.test\.example.com`:    "error",
		"https://ex\u0430mple.com":          "error",
		"https://evil.test%2f.example.com/": "error",
		"file://example.com/a":              "error",
		"example.com":                       "error",
	} {
		if got := answer(inDomain(url, "example.com")); got != want {
			t.Errorf("%q: %s, want %s", url, got, want)
		}
	}
}

func TestADomainThatCouldNeverMatchIsAnError(t *testing.T) {
	for _, domain := range []string{
		"*.example.com", ".example.com", "https://example.com", "example.com:443", "example.com/",
		"", " example.com", "b\u00fccher.test", "0.2.10",
	} {
		if got := answer(inDomain("https://a.example.com/", domain)); got != "error" {
			t.Errorf("%q: %s", domain, got)
		}
	}
}

func TestAnAddressHasOneSpelling(t *testing.T) {
	for host, want := range map[string]string{
		"192.0.2.10":     "192.0.2.10",
		"192.0.2.10.:80": "192.0.2.10",
		"[2001:DB8::1]":  "2001:db8::1",
		"[::1]":          "::1",
		"1.example.com":  "1.example.com",
		"0xample.test":   "0xample.test",
		"host1":          "host1",

		"3221225994":   "",
		"0xc000020a":   "",
		"0XC0.0.2.10":  "",
		"0300.0.2.10":  "",
		"192.0.2.010":  "",
		"192.0.522":    "",
		"192.522":      "",
		"192.0.2.0xa":  "",
		"192.0.2.0x":   "",
		"1.192.0.2.10": "",
		"192.0.2.266":  "",
		"3221225994.":  "",

		"[::ffff:192.0.2.10]":    "",
		"[::ffff:c000:20a]":      "",
		"[::c000:20a]":           "",
		"[64:ff9b::c000:20a]":    "",
		"[2002:c000:20a::]":      "",
		"[2001:0db8::1]":         "",
		"[2001:db8:0:0:0:0:0:1]": "",
		"[2001:db8::1%25eth0]":   "",
	} {
		got, err := urlHost("http://" + host + "/")
		if got != want || (err != nil) != (want == "") {
			t.Errorf("%s: %q, %v; want %q", host, got, err, want)
		}
	}
}
