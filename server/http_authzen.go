package server

import (
	"net/http"

	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/authzen"
	"example.com/interlock/server/internal/web"
)

// authZENRoutes returns the handlers of AuthZEN, which decide by the pack that cfg names.
func (s *service) authZENRoutes(
	cfg HTTPConfig, site web.Site, client pb.PolicyServiceClient, bodies *web.BodyReader,
) map[string]http.Handler {
	baseURL := site.AsAsked // a listener can have many names, and one such as [::] is none of them
	if cfg.PublicURL != "" {
		baseURL = func(*http.Request) string { return site.String() }
	}
	return authzen.Routes(authzen.Config{
		Client:   client,
		Bodies:   bodies,
		Identify: func(r *http.Request) (authzen.Access, error) { return s.accessTo(cfg.AuthZENPack, r) },
		BaseURL:  baseURL,
		Key:      s.keys.sessionKey,
	})
}

// accessTo refuses a request whose sender Authorize would refuse, before its body is read.
func (s *service) accessTo(packName string, r *http.Request) (authzen.Access, error) {
	caller, err := s.callers.Identify(r.Context(), r.Header.Values("Authorization"))
	if err == nil {
		rule := methodRules[pb.PolicyService_Authorize_FullMethodName]
		err = caller.Require(rule.who, "ask for a decision")
	}
	if err != nil {
		return authzen.Access{}, s.status(r.Context(), r.Pattern, err)
	}
	pack := func() (authzen.Pack, error) {
		current, err := s.packs.named(packName, caller)
		return current, s.status(r.Context(), r.Pattern, err)
	}
	return authzen.Access{Principal: caller.Principal, Pack: pack}, nil
}
