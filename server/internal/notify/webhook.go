package notify

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const (
	minSecret      = 16
	maxAttempts    = 10
	maxPause       = 5 * time.Minute
	attemptTimeout = 10 * time.Second
)

// A Webhook is where messages go. Its URL is often a credential, so no error
// repeats it.
type Webhook struct {
	url    string
	keys   [][]byte
	client *http.Client
	pause  time.Duration // before the first retry
}

// NewWebhook checks a webhook's URL, and the secret that signs its messages.
func NewWebhook(address, secret string) (*Webhook, error) {
	if !isHTTPURL(address) {
		return nil, errors.New("the webhook is not an http or https URL\n" +
			"hint: write it like https://hooks.example.com/interlock")
	}
	if len(secret) < minSecret {
		return nil, fmt.Errorf("the webhook needs a secret of at least %d bytes to sign with\n"+
			"hint: set INTERLOCK_WEBHOOK_SECRET to the output of: openssl rand -hex 32", minSecret)
	}
	client := &http.Client{
		Timeout: attemptTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error {
			return http.ErrUseLastResponse
		},
	}
	return &Webhook{
		url:    address,
		keys:   signingKeys(secret),
		client: client,
		pause:  time.Second,
	}, nil
}

func isHTTPURL(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != ""
}

// signingKeys returns the secret's own bytes and, if it has the form of Standard
// Webhooks, the bytes that it encodes. A receiver may check with either.
func signingKeys(secret string) [][]byte {
	keys := [][]byte{[]byte(secret)}
	encoded, standard := strings.CutPrefix(secret, "whsec_")
	decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "=\r\n"))
	if standard && err == nil {
		keys = append(keys, decoded)
	}
	return keys
}

// deliver posts m until the receiver takes it or refuses it for good, or the
// attempts run out, which is Unavailable. Every attempt has the same id.
func (w *Webhook) deliver(ctx context.Context, id string, m message) error {
	body, err := json.Marshal(m)
	if err != nil {
		return err
	}
	pause := w.pause
	for attempt := 1; ; attempt++ {
		retry, retryAfter, err := w.try(ctx, id, body)
		if !retry {
			return err
		}
		wait := min(max(pause, retryAfter), maxPause)
		if attempt == maxAttempts || !sleep(ctx, wait) {
			return status.Errorf(codes.Unavailable, "the webhook's receiver is away: %v", err)
		}
		pause *= 2
	}
}

// try makes one attempt. If that fails it says whether another may succeed, and how
// long the receiver asked it to wait.
func (w *Webhook) try(
	ctx context.Context, id string, body []byte,
) (retry bool, retryAfter time.Duration, err error) {
	resp, err := w.post(ctx, id, body)
	if err != nil {
		return true, 0, err
	}
	_ = resp.Body.Close()
	code := resp.StatusCode
	if code/100 == 2 {
		return false, 0, nil
	}
	retry = code >= 500 || code == http.StatusRequestTimeout || code == http.StatusTooManyRequests
	seconds, _ := strconv.Atoi(resp.Header.Get("Retry-After"))
	retryAfter = time.Duration(seconds) * time.Second
	return retry, retryAfter, fmt.Errorf("the receiver answered with status %d", code)
}

func (w *Webhook) post(ctx context.Context, id string, body []byte) (*http.Response, error) {
	// This cannot fail, since NewWebhook has parsed the URL.
	req, _ := http.NewRequestWithContext(ctx, http.MethodPost, w.url, bytes.NewReader(body))
	now := strconv.FormatInt(time.Now().Unix(), 10)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Webhook-Id", id)
	req.Header.Set("Webhook-Timestamp", now)
	req.Header.Set("Webhook-Signature", w.sign(id, now, body))
	resp, err := w.client.Do(req)
	return resp, errors.Unwrap(err) // a *url.Error, which holds the URL
}

// sign returns a signature for each key.
func (w *Webhook) sign(id, timestamp string, body []byte) string {
	var signatures []string
	for _, key := range w.keys {
		mac := hmac.New(sha256.New, key)
		_, _ = fmt.Fprintf(mac, "%s.%s.%s", id, timestamp, body)
		signatures = append(signatures, "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	}
	return strings.Join(signatures, " ")
}

// sleep reports whether d passed before ctx was done.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
