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
	minSecret  = 16
	attempts   = 10
	maxPause   = 5 * time.Minute
	attemptFor = 10 * time.Second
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
	if u, err := url.Parse(address); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return nil, errors.New("the webhook is not an http or https URL\nhint: write it like https://hooks.example.com/interlock")
	}
	if len(secret) < minSecret {
		return nil, fmt.Errorf("the webhook needs a secret of at least %d bytes to sign with\nhint: set INTERLOCK_WEBHOOK_SECRET to the output of: openssl rand -hex 32", minSecret)
	}
	client := &http.Client{Timeout: attemptFor, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return &Webhook{url: address, keys: signingKeys(secret), client: client, pause: time.Second}, nil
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
	for attempt, pause := 1, w.pause; ; attempt, pause = attempt+1, 2*pause {
		resp, err := w.post(ctx, id, body)
		asked := 0
		if err == nil {
			_ = resp.Body.Close()
			if resp.StatusCode/100 == 2 {
				return nil
			}
			err = fmt.Errorf("the receiver answered with status %d", resp.StatusCode)
			if resp.StatusCode < 500 && resp.StatusCode != http.StatusRequestTimeout && resp.StatusCode != http.StatusTooManyRequests {
				return err
			}
			asked, _ = strconv.Atoi(resp.Header.Get("Retry-After"))
		}
		if attempt == attempts || !sleep(ctx, min(max(pause, time.Duration(asked)*time.Second), maxPause)) {
			return status.Errorf(codes.Unavailable, "the webhook's receiver is away: %v", err)
		}
	}
}

func (w *Webhook) post(ctx context.Context, id string, body []byte) (*http.Response, error) {
	req, _ := http.NewRequestWithContext(ctx, http.MethodPost, w.url, bytes.NewReader(body)) // NewWebhook has parsed the URL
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
