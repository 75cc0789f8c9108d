package policy

import (
	"encoding/json"

	"google.golang.org/protobuf/types/known/structpb"

	pb "example.com/interlock/proto/interlock/v1"
)

// These types are a policy as it is written. schemas/policy.schema.json
// defines and describes each key.

type policySpec struct {
	Name          string                `json:"name"`
	Description   string                `json:"description"`
	Sources       map[string]sourceSpec `json:"sources"`
	Actions       map[string]actionSpec `json:"actions"`
	Runbooks      []runbookSpec         `json:"runbooks"`
	RequiredSteps []stepSpec            `json:"required_steps"`
	Proposals     proposalsSpec         `json:"proposals"`
	Report        reportSpec            `json:"report"`
	Plan          *planSpec             `json:"plan"`
	Fallback      *fallbackSpec         `json:"fallback"`
	Limits        limitsSpec            `json:"limits"`
	Screen        screenSpec            `json:"screen"`
	Tiles         []*pb.Tile            `json:"tiles"`
	MCP           struct {
		NeedsFolder bool `json:"needs_folder"`
	} `json:"mcp"`
}

// defaults is what a policy means where it is silent.
func defaults() policySpec {
	return policySpec{
		Limits: limitsSpec{Bytes: 16 << 20, UntrustedEvents: 1000, Runbooks: 2, ApprovalLifetime: "15m", Idle: "1h"},
		Screen: screenSpec{Enabled: true},
	}
}

type sourceSpec struct {
	Trust   string            `json:"trust"`
	IDs     string            `json:"ids"`
	Metrics []string          `json:"metrics"`
	Fields  map[string]string `json:"fields"`
}

type actionSpec struct {
	Description string         `json:"description"`
	Kind        string         `json:"kind"`
	Distinct    bool           `json:"distinct"`
	Plan        *entrySpec     `json:"plan"`
	Parameters  map[string]any `json:"parameters"`
	Secrets     []string       `json:"secrets"`
	Needs       []string       `json:"needs"`
	MaxPerRun   uint32         `json:"max_per_run"`
	After       []stepSpec     `json:"after"`
	Rules       []ruleSpec     `json:"rules"`
	Result      string         `json:"result"`
	MCP         struct {
		Pin        string   `json:"pin"`
		Unscreened []string `json:"unscreened"`
	} `json:"mcp"`
}

type ruleSpec struct {
	ID            string   `json:"id"`
	Require       string   `json:"require"`
	Argument      string   `json:"argument"`
	From          []string `json:"from"`
	AddsTo        string   `json:"adds_to"`
	OnceUntrusted bool     `json:"once_untrusted"`
	Otherwise     string   `json:"otherwise"`
	Hint          string   `json:"hint"`
}

type stepSpec struct {
	Action    string         `json:"action"`
	Arguments map[string]any `json:"arguments"`
}

// UnmarshalJSON also takes a bare action name. The schema reports a step of any
// other shape, and an error here would hide the rest of the policy's faults.
func (s *stepSpec) UnmarshalJSON(data []byte) error {
	type mapping stepSpec
	if json.Unmarshal(data, &s.Action) != nil {
		_ = json.Unmarshal(data, (*mapping)(s))
	}
	return nil
}

type runbookSpec struct {
	ID         string   `json:"id"`
	Title      string   `json:"title"`
	Keywords   []string `json:"keywords"`
	Conditions []string `json:"conditions"`
	Procedure  []string `json:"procedure"`
	When       string   `json:"when"`
	Allowed    []string `json:"allowed_actions"`
	Prohibited []string `json:"prohibited_actions"`
	Required   []string `json:"required_actions"`
}

type proposalsSpec struct {
	Dialect   string   `json:"dialect"`
	Target    string   `json:"target"`
	Rationale string   `json:"rationale"`
	ReplyKeys []string `json:"reply_keys"`
}

type fallbackSpec struct {
	Action          string         `json:"action"`
	Arguments       map[string]any `json:"arguments"`
	MessageArgument string         `json:"message_argument"`
}

type limitsSpec struct {
	Turns            uint32             `json:"turns"` // 0 is no limit
	Calls            uint32             `json:"calls"` // 0 is no limit
	OneCallRuns      string             `json:"one_call_runs"`
	Bytes            uint32             `json:"bytes"`
	UntrustedEvents  uint32             `json:"untrusted_events"`
	Runbooks         int                `json:"runbooks"`
	ApprovalLifetime string             `json:"approval_lifetime"`
	Idle             string             `json:"idle"`
	Sums             map[string]float64 `json:"sums"`
}

type screenSpec struct {
	Enabled  bool     `json:"enabled"`
	Patterns []string `json:"patterns"`
}

type reportSpec struct {
	Sections      []string           `json:"sections"`
	Citation      string             `json:"citation"`
	Gather        []string           `json:"gather"`
	Categories    int                `json:"categories"`
	SeverityRules []severityRuleSpec `json:"severity_rules"`
	ProofRules    []proofRule        `json:"proof_rules"`
	Fixtures      string             `json:"fixtures"`
}

type severityRuleSpec struct {
	ID     string `json:"id"`
	When   string `json:"when"`
	AtMost string `json:"at_most"`
}

type proofRule struct {
	ID      string  `json:"id"`
	Status  float64 `json:"status"`
	Marker  string  `json:"marker"`
	Ceiling string  `json:"ceiling"`
	Fixture string  `json:"fixture"`
}

type planSpec struct {
	Authorization struct {
		Reference string   `json:"reference"`
		Origins   []string `json:"origins"`
	} `json:"authorization"`
	Facts map[string]struct {
		Value  *structpb.Value `json:"value"`
		Source string          `json:"source"`
	} `json:"facts"`
	FactsFrom string `json:"facts_from"`
	Gate      struct {
		Inputs []string `json:"inputs"`
	} `json:"gate"`
	Budget uint32 `json:"budget"`
}

// entrySpec is an action's entry in the plan's catalogue.
type entrySpec struct {
	Target   string                     `json:"target"`
	Requires map[string]*structpb.Value `json:"requires"`
	Weight   uint32                     `json:"weight"`
	Cost     uint32                     `json:"cost"`
	Passive  bool                       `json:"passive"`
}
