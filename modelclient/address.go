package modelclient

import (
	"cmp"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
)

// These do not quote the address, because a password in one that does not
// parse cannot be told from the rest.
var (
	errBadBaseURL = errors.New(
		"is not an http or https URL: write it like http://127.0.0.1:8080/v1")
	errBadOllamaHost = errors.New(
		"is not an address: write HOST, HOST:PORT or a URL like http://127.0.0.1:11434")
)

func parseBaseURL(address string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return nil, errBadBaseURL
	}
	if port := u.Port(); port != "" {
		if _, err := strconv.ParseUint(port, 10, 16); err != nil {
			return nil, errBadBaseURL
		}
	}
	return u, nil
}

// parseOllamaHost reads an address as Ollama reads OLLAMA_HOST: a bare host
// means port 11434, while a URL means its scheme's own port.
func parseOllamaHost(address string) (*url.URL, error) {
	address = strings.Trim(address, " \t\r\n\"'")
	if address == "" {
		address = "127.0.0.1"
	}
	if ip, err := netip.ParseAddr(address); err == nil && ip.Is6() {
		address = "[" + address + "]"
	}
	defaultPort := ""
	if !strings.Contains(address, "://") {
		address = "http://" + address
		defaultPort = "11434"
	}
	u, err := parseBaseURL(address)
	if err != nil {
		return nil, errBadOllamaHost
	}

	// The same variable tells the server where to listen, so it often holds a
	// wildcard, which is no place to connect to.
	host := u.Hostname()
	switch host {
	case "", "0.0.0.0":
		host = "127.0.0.1"
	case "::":
		host = "::1"
	}
	port := cmp.Or(u.Port(), defaultPort)
	u.Host = strings.TrimSuffix(net.JoinHostPort(host, port), ":")
	return u, nil
}

// endpointURL puts path under base, unless the user has already done so.
func endpointURL(base *url.URL, path string) *url.URL {
	u := *base
	u.Path = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), path) + path
	return &u
}

// displayURL leaves out the user-info and the query, which can hold a key.
func displayURL(u *url.URL) string {
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
}
