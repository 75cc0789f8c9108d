package notify

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
)

func TestOnlyARefusalDropsAMessage(t *testing.T) {
	keptByStatus := map[int]bool{503: true, 429: true, 408: true, 404: false, 302: false}
	for status, kept := range keptByStatus {
		answer := func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(status)
		}
		receiver := httptest.NewServer(http.HandlerFunc(answer))
		t.Cleanup(receiver.Close)
		w, err := NewWebhook(receiver.URL+"/credential", strings.Repeat("s", minSecret))
		if err != nil {
			t.Fatal(err)
		}
		w.pause = 0
		err = w.deliver(t.Context(), "id", message{})
		if err == nil || transient(err) != kept || strings.Contains(err.Error(), "credential") {
			t.Errorf("status %d: %v", status, err)
		}
	}
}

func TestAStandardSecretSignsDecodedAndAsItIs(t *testing.T) {
	headers := make(chan http.Header, 1)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		headers <- r.Header
	}))
	t.Cleanup(receiver.Close)
	const key = "\xfb\xff\xfe a key of 32 bytes, not text."
	encoded := base64.StdEncoding.EncodeToString([]byte(key))
	for secret, alsoKeys := range map[string][]string{
		"whsec_" + encoded:                         {key},
		"whsec_" + encoded + "\n":                  {key},
		"whsec_" + strings.TrimRight(encoded, "="): {key},
		"whsec_ and then no base64":                nil,
		encoded:                                    nil,
	} {
		w, err := NewWebhook(receiver.URL, secret)
		if err != nil {
			t.Fatal(err)
		}
		resp, err := w.post(t.Context(), "id", []byte("{}"))
		if err != nil {
			t.Fatal(err)
		}
		_ = resp.Body.Close()
		header := <-headers
		var want []string
		for _, key := range append([]string{secret}, alsoKeys...) {
			mac := hmac.New(sha256.New, []byte(key))
			_, _ = fmt.Fprintf(mac, "id.%s.{}", header.Get("Webhook-Timestamp"))
			want = append(want, "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
		}
		got := strings.Split(header.Get("Webhook-Signature"), " ")
		if !slices.Equal(got, want) {
			t.Errorf("secret %q signed %q, want %q", secret, got, want)
		}
	}
}
