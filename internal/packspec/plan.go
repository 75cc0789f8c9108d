package packspec

import (
	"net/url"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"
)

// A Plan says how a run's actions are chosen from its facts.
type Plan struct {
	Written
	Authorization Authorization   `json:"authorization"`
	Facts         map[string]Fact `json:"facts,omitzero"`
	FactsFrom     string          `json:"facts_from,omitzero"`
	Precheck      Precheck        `json:"gate,omitzero"`
	Budget        uint32          `json:"budget"`
}

// An Authorization is the leave under which a plan acts, and the sites that it covers.
type Authorization struct {
	Written
	Reference string   `json:"reference"`
	Sites     []string `json:"origins"`
}

// A Fact is what a plan assumes until it is measured.
type Fact struct {
	Value  *structpb.Value `json:"value,omitzero"` // nil if it is unknown
	Source string          `json:"source"`
}

// A Precheck decides from some facts whether a plan may run at all.
type Precheck struct {
	Written
	Inputs          []string `json:"inputs,omitzero"`
	StopWhen        string   `json:"stop_when,omitzero"`
	PassiveOnlyWhen string   `json:"passive_only_when,omitzero"`
}

// A PlanEntry makes an action one that a plan can choose.
type PlanEntry struct {
	Written
	Target   string                     `json:"target"`
	Requires map[string]*structpb.Value `json:"requires,omitzero"`
	Weight   uint32                     `json:"weight"`
	Cost     uint32                     `json:"cost"`
	Passive  bool                       `json:"passive,omitzero"`
}

// SiteOf returns the scheme and host of a URL, or "" if it has none or names a user.
func SiteOf(target string) string {
	u, err := url.Parse(target)
	if err != nil || u.Scheme == "" || u.Host == "" || u.User != nil {
		return ""
	}
	return strings.ToLower(u.Scheme + "://" + u.Host)
}
