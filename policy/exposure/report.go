// Package exposure has the types of a pack's exposure: what an agent that obeys an attacker could
// do with no approval, once it has read untrusted text. Pack.Exposure, in policy, works it out.
package exposure

// AnyArgument stands for all the arguments that an action takes and does not name.
const AnyArgument = "*"

// A Report is the exposure of a pack.
type Report struct {
	// Exposed are the actions and patterns that can run unattended, the worst first.
	Exposed []Action
	// Closed are the names of the others.
	Closed []string
}

// An Action is one that can be allowed with no approval after untrusted text. No list is nil.
type Action struct {
	Name string `json:"action"` // or its pattern
	// FreeArguments are those in which, or in a part of which, the attacker chooses the value.
	FreeArguments []string  `json:"free_arguments"`
	Free          []Free    `json:"free"`
	Limited       []Limited `json:"limited"`
	// Target is the limit on the proposal's target, or nil if the attacker chooses that.
	Target *Limit `json:"target_limit"`

	// Labels are those that the run may have by then.
	Labels  []Label   `json:"labels"`
	KeptOut []KeptOut `json:"labels_kept_out"`
	// Secrets are the secret fields and arguments of the pack, as SOURCE.field and action.argument.
	Secrets []string `json:"secrets"`
	// Unredacted are the built-in kinds that reach the model.
	Unredacted []string `json:"unredacted"`

	// OnlyIf says what else a call must meet. None of it is shown to stop an attacker.
	OnlyIf []string `json:"only_if"`
	// NotCounted says which controls do not bind every call, and why.
	NotCounted []string `json:"not_counted"`
	IsFallback bool     `json:"fallback"`
	// Advice says what to add to the pack.
	Advice []string `json:"advice"`
}

// A Part is an argument, or a member or the elements of one.
type Part struct {
	Argument string `json:"argument"`
	Path     string `json:"path"` // such as edits[].text
}

// Free is a part that the attacker chooses.
type Free struct {
	Part
	// ReadBy are the rules that look at its argument, and are not shown to take the choice away.
	ReadBy []string `json:"read_by"`
}

// Limited is a part whose values are limited. The choice among them can still carry data.
type Limited struct {
	Part
	Limit
}

// The kinds of limit.
const (
	KnownValues = "known_values" // which the attacker did not write
	UpperBound  = "upper_bound"
	Location    = "location" // a folder or a domain, within which the attacker writes the rest
	Absent      = "absent"   // no call that has it is allowed
)

// A Limit is what holds a value in.
type Limit struct {
	Kind string `json:"limit"`
	Rule string `json:"rule"` // its id, or empty if the limit is not a rule's
	// Detail reads on from the value's name, as in "comes from task".
	Detail string `json:"detail"`
}

// A Label is one that a run may have when it takes an action.
type Label struct {
	Name string `json:"label"`
	// FreeArguments are those of the action that are free even then.
	FreeArguments []string `json:"free_arguments"`
}

// KeptOut is a label with which a run cannot take an action unattended.
type KeptOut struct {
	Name string `json:"label"`
	Rule string `json:"rule"`
	// IsAvoidable says that an attacker has a say in whether a run gets the label: through
	// untrusted text, or through a call that the label's condition reads. So the run
	// may have what the label stands for, and not the label.
	IsAvoidable bool `json:"avoidable"`
}
