package packspec

import "cmp"

// Limits bound a run.
type Limits struct {
	Written
	Turns            uint32             `json:"turns,omitzero"` // 0 is no limit
	Calls            uint32             `json:"calls,omitzero"` // 0 is no limit
	OneCallRuns      string             `json:"one_call_runs,omitzero"`
	Bytes            uint32             `json:"bytes,omitzero"`
	UntrustedItems   uint32             `json:"untrusted_events,omitzero"`
	Runbooks         int                `json:"runbooks,omitzero"`
	ApprovalLifetime string             `json:"approval_lifetime,omitzero"`
	Idle             string             `json:"idle,omitzero"`
	Sums             map[string]float64 `json:"sums,omitzero"`
}

// WithDefaults fills in what a policy means where it is silent.
func (l Limits) WithDefaults() Limits {
	l.Bytes = cmp.Or(l.Bytes, 16<<20)
	l.UntrustedItems = cmp.Or(l.UntrustedItems, 1000)
	l.Runbooks = cmp.Or(l.Runbooks, 2)
	// An empty duration is a fault for the compiler to find, and not silence.
	if l.Node("approval_lifetime").Value != "" {
		l.ApprovalLifetime = cmp.Or(l.ApprovalLifetime, "15m")
	}
	if l.Node("idle").Value != "" {
		l.Idle = cmp.Or(l.Idle, "1h")
	}
	return l
}

// DenyOneCallRuns reports whether every action but the fallback needs an open run.
func (l Limits) DenyOneCallRuns() bool { return l.OneCallRuns == "deny" }
