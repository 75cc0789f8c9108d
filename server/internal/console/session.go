package console

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"

	"example.com/interlock/server/internal/web"
)

const (
	sessionLife = 12 * time.Hour
	linkLife    = 15 * time.Minute
)

// sessions keeps a session in its cookie, so that it outlives a restart and
// moves between replicas. It is encrypted, because a browser sends a cookie to
// every port of a host, where an agent may be serving a page.
type sessions struct {
	key    func() []byte
	name   string
	secure bool
}

func newSessions(site web.Site, key func() []byte) sessions {
	// Two servers on one host must not replace each other's cookie.
	name := fmt.Sprintf("interlock-%.4x", sha256.Sum256([]byte(site.String())))
	if site.Secure() {
		name = "__Host-" + name
	}
	return sessions{key, name, site.Secure()}
}

func (s sessions) aead() cipher.AEAD {
	// These fail only for a wrong size of key.
	block, _ := aes.NewCipher(s.key())
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}

// begin returns the key that the session's forms must carry. No page holds it, so
// whoever has only the cookie can change nothing.
func (s sessions) begin(w http.ResponseWriter, token string, now time.Time) (formKey string) {
	formKey = rand.Text()
	expiry := now.Add(sessionLife).Format(time.RFC3339)
	sealed := s.aead().Seal(nil, nil, []byte(expiry+" "+formKey+" "+token), nil)
	s.set(w, base64.RawURLEncoding.EncodeToString(sealed), int(sessionLife.Seconds()))
	return formKey
}

func (s sessions) end(w http.ResponseWriter) { s.set(w, "", -1) }

// set uses Lax, so that a link in a chat message opens the page that it names.
func (s sessions) set(w http.ResponseWriter, value string, seconds int) {
	http.SetCookie(w, &http.Cookie{
		Name:     s.name,
		Value:    value,
		Path:     "/",
		MaxAge:   seconds,
		HttpOnly: true,
		Secure:   s.secure,
		SameSite: http.SameSiteLaxMode,
	})
}

// token returns the token of a request's session, or "" if it has none.
func (s sessions) token(r *http.Request, now time.Time) string {
	cookie, err := r.Cookie(s.name)
	if err != nil {
		return ""
	}
	// A fault in any step leaves a zero time, which has passed.
	sealed, _ := base64.RawURLEncoding.DecodeString(cookie.Value)
	plain, _ := s.aead().Open(nil, nil, sealed, nil)
	expiry, rest, _ := strings.Cut(string(plain), " ")
	formKey, token, _ := strings.Cut(rest, " ")
	until, _ := time.Parse(time.RFC3339, expiry)
	if !now.Before(until) {
		return ""
	}
	if r.Method == http.MethodPost && !hasFormKey(r, formKey) {
		return ""
	}
	return token
}

func hasFormKey(r *http.Request, key string) bool {
	return subtle.ConstantTimeCompare([]byte(r.PostFormValue("key")), []byte(key)) == 1
}

// signInLinks holds the codes of unused sign-in links. Only this process knows them.
type signInLinks struct {
	mu     sync.Mutex
	byCode map[string]signInLink
}

type signInLink struct {
	token string
	until time.Time
}

func (l *signInLinks) add(token string, now time.Time) (code string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.byCode == nil {
		l.byCode = map[string]signInLink{}
	}
	code = rand.Text()
	l.byCode[code] = signInLink{token, now.Add(linkLife)}
	return code
}

// spend returns a code's token, once, or "".
func (l *signInLinks) spend(code string, now time.Time) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	expired := func(_ string, link signInLink) bool { return !now.Before(link.until) }
	maps.DeleteFunc(l.byCode, expired)
	token := l.byCode[code].token
	delete(l.byCode, code)
	return token
}
