package modelclient

import (
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// What can be wrong with one reply. None of them quotes it: it is untrusted
// text, and an error reaches the terminal.
var (
	errMalformed = errors.New(
		"the reply is malformed, not a chat completion; " +
			"check that the address serves the API that --model names")
	errOversized = fmt.Errorf(
		"the reply is over the limit of %d KiB; "+
			"ask for less, or use another model", maxReplyBytes>>10)
	errCutOff = errors.New(
		"the reply was cut off at the token limit; " +
			"ask for less, or use another model")
	errStillThinking = errors.New(
		"the reply was cut off while the model was still thinking; " +
			"use a model that does not think, such as an instruct variant")
	errUnfinished = errors.New(
		"the reply was cut off before it was done, as when a model repeats itself; " +
			"use another model if this recurs")
	errDropped = errors.New(
		"the server dropped the reply, as it does a tool call " +
			"that is not valid JSON or names an unknown tool; " +
			"call only the tools on offer")
	errBlocked = errors.New(
		"the server gave no reply, as when a safety filter blocks the prompt; " +
			"reword it, or use another model")
	errKeyInReply = errors.New(
		"the reply repeats the key and was discarded; " +
			"check the server, and replace the key")
)

// A lineError has its own text, and matches kind without printing it.
type lineError struct {
	text string
	kind error
}

func (e *lineError) Error() string { return e.text }
func (e *lineError) Unwrap() error { return e.kind }

func unavailable(format string, args ...any) error {
	return &lineError{text: fmt.Sprintf(format, args...), kind: ErrUnavailable}
}

// fixes holds one provider's advice for each way of failing.
type fixes struct {
	unreachable, notFound, key, context, capability string
}

func (c *httpClient) connectionError(err error) error {
	if u, ok := errors.AsType[*url.Error](err); ok {
		err = u.Err // The wrapper quotes the URL, query and all.
	}
	cause := c.secrets.quote(err.Error())
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		const fix = "trust the server's certificate, for example with SSL_CERT_FILE"
		return unavailable("%s; %s", cause, fix)
	}
	if errors.Is(err, http.ErrSchemeMismatch) {
		return unavailable("%s; write the address with http://", cause)
	}
	return &transientError{problem: "cannot reach the server: " + cause, fix: c.fix.unreachable}
}

// serverError explains a refusal, and decides whether it is worth a retry,
// another turn or neither.
func (c *httpClient) serverError(resp *http.Response, body []byte) error {
	status := resp.StatusCode
	message := errorMessage(body)
	mentions := func(s string) bool { return strings.Contains(strings.ToLower(message), s) }
	heading := fmt.Sprintf("HTTP %d", status)
	problem := heading
	if quoted := c.secrets.quote(message); quoted != "" {
		problem += ": " + quoted
	}

	switch {
	case isTransientStatus(status):
		fix := "the server is busy or still starting, so try again later"
		if status == http.StatusTooManyRequests {
			fix = "try again later, or check the account's quota"
		}
		delay := requestedDelay(resp.Header, body, time.Now())
		return &transientError{problem: problem, fix: fix, delay: delay}
	case status/100 == 3:
		const fix = "give the final address with --model-url"
		return unavailable("%s: redirects are not followed; %s", heading, fix)
	case status == http.StatusUnauthorized, status/100 == 4 && mentions("api key"):
		// Not quoted: servers echo part of a key here, and no search for the
		// whole would find it. Gemini's status for a bad key is 400.
		return unavailable("%s: the key is missing or was refused; %s", heading, c.fix.key)
	case status == http.StatusForbidden:
		return unavailable("%s; %s", problem, c.fix.key)
	case status == http.StatusNotFound,
		status == http.StatusOK && mentions("model") && mentions("not found"):
		return unavailable("%s; %s", problem, c.fix.notFound)
	case mentions("does not support"):
		return unavailable("%s; %s", problem, c.fix.capability)
	case mentions("json schema"):
		// Every turn sends the same schemas. Ollama's status for this is 500.
		return unavailable("%s; simplify the schemas of the pack's actions", problem)
	case mentions("context") && (mentions("length") || mentions("size") || mentions("window")):
		// A conversation only grows, so the next turn would not fit either.
		return unavailable("%s; %s", problem, c.fix.context)
	case status/100 == 4:
		return unavailable("%s; check that the address and the model are for chat", problem)
	default:
		// The cause may be this one reply, such as a tool call that the server
		// could not parse.
		return fmt.Errorf("%s; see the server's log", problem)
	}
}

// errorBody decodes a body, less the array that Gemini may wrap an error in. One
// that is not JSON comes back as a string.
func errorBody(body []byte) any {
	var v any
	if err := json.Unmarshal(body, &v); err != nil {
		return string(body)
	}
	if list, ok := v.([]any); ok && len(list) > 0 {
		return list[0]
	}
	return v
}

// holdsError reports whether the body of a 200 is an error after all.
func holdsError(body []byte) bool {
	fields, _ := errorBody(body).(map[string]any)
	return fields["error"] != nil && fields["error"] != ""
}

// errorMessage finds the message in an error body. Ollama's is {"error":"..."},
// and OpenAI's and Gemini's {"error":{"message":"..."}}.
func errorMessage(body []byte) string {
	v := errorBody(body)
	for _, name := range []string{"error", "message"} {
		if fields, _ := v.(map[string]any); fields[name] != nil {
			v = fields[name]
		}
	}
	// Even an unknown shape is printed decoded, so that no escape hides a key.
	return fmt.Sprint(v)
}
