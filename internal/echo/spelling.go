package echo

import (
	"encoding/base64"
	"encoding/json"
	"html"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var decimal = regexp.MustCompile(`^[+-]?\d+(\.\d+)?$`)

// spellings returns a secret as it is, and as tools write it when they quote their
// input: in JSON, a URL, HTML or base64, or as the number that it reads as.
func spellings(secret string) []string {
	secret = strings.TrimSpace(secret)
	if secret == "" {
		return nil
	}
	inJSON, _ := json.Marshal(secret) // any string encodes
	all := []string{
		secret,
		unquoted(string(inJSON)),
		unquoted(strconv.Quote(secret)),
		unquoted(strconv.QuoteToASCII(secret)),
		url.QueryEscape(secret),
		url.PathEscape(secret),
		html.EscapeString(secret),
	}
	if len(secret) >= minAnywhere {
		all = append(all, base64.RawStdEncoding.EncodeToString([]byte(secret)))
	}
	if decimal.MatchString(secret) {
		n, _ := strconv.ParseFloat(secret, 64) // too large a one is an infinity, which no JSON holds
		if figure := Figure(n); len(figure) >= minKept {
			all = append(all, figure)
		}
	}
	return slices.Compact(all)
}

func unquoted(text string) string { return text[1 : len(text)-1] }

// Figure writes a number as JSON does. That is the text in which to seek a secret.
func Figure(n float64) string {
	text, _ := json.Marshal(n) // empty for what JSON cannot hold
	return string(text)
}
