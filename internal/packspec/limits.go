package packspec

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

// A Budget bounds what all the runs of a pack are allowed within a sliding window.
type Budget struct {
	Written
	Max    float64 `json:"max"`
	Window string  `json:"window"`
	Per    string  `json:"per,omitzero"`
}

// WithDefaults fills in what a policy means where it is silent. A limit that is written
// stays, even as 0 or "", for the compiler to judge.
func (l Limits) WithDefaults() Limits {
	l.Bytes = orDefault(l, "bytes", l.Bytes, 16<<20)
	l.UntrustedItems = orDefault(l, "untrusted_events", l.UntrustedItems, 1000)
	l.Runbooks = orDefault(l, "runbooks", l.Runbooks, 2)
	l.ApprovalLifetime = orDefault(l, "approval_lifetime", l.ApprovalLifetime, "15m")
	l.Idle = orDefault(l, "idle", l.Idle, "1h")
	return l
}

func orDefault[T any](l Limits, key string, written, byDefault T) T {
	if l.Has(key) {
		return written
	}
	return byDefault
}

// DenyOneCallRuns reports whether every action but the fallback needs an open run.
func (l Limits) DenyOneCallRuns() bool { return l.OneCallRuns == "deny" }
