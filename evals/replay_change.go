package evals

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"example.com/interlock/internal/condition"
	"example.com/interlock/internal/lazy"
	"example.com/interlock/internal/packspec"
	"example.com/interlock/internal/redact"
	pb "example.com/interlock/proto/interlock/v1"
)

// A change is how the pack of a replay differs from the one that made the record.
type change struct {
	now       *writtenPack
	was       func() *writtenPack // nil if it cannot be found; it may have to ask the ledger
	otherData bool
}

// A writtenPack is the text of a pack.
type writtenPack struct {
	*packspec.Policy
	lets     *condition.Lets
	redacted *redact.Finder // nil if it redacts nothing
}

func newWrittenPack(policy *packspec.Policy) *writtenPack {
	p := &writtenPack{Policy: policy, lets: condition.NewLets(policy.Let)}
	var builtIn []string
	var own []redact.Pattern
	for _, kind := range policy.Redact {
		if kind.Pattern == "" {
			builtIn = append(builtIn, kind.ID)
		} else if pattern, err := regexp.Compile(kind.Pattern); err == nil {
			own = append(own, redact.Pattern{Kind: kind.ID, Regexp: pattern})
		}
	}
	if len(policy.Redact) > 0 {
		p.redacted = redact.New(builtIn, own...)
	}
	return p
}

// action returns nil for a name that the pack does not have.
func (p *writtenPack) action(name string) *packspec.Action {
	return p.Actions[packspec.DeclaredAs(p.Actions, name)]
}

func (p *writtenPack) marks() bool { return p.Screen.IsOn() && p.Screen.Flagged == packspec.Mark }

func (p *writtenPack) labelsResultOf(action string) bool {
	labels := func(rule packspec.ResultRule) bool { return rule.Label != "" }
	return p.marks() || slices.ContainsFunc(p.action(action).ResultRules, labels)
}

// conditions picks some of those that bear on an action.
type conditions func(*writtenPack, *packspec.Action) []string

func conditionsOfRules(p *writtenPack, a *packspec.Action) (texts []string) {
	for _, rule := range slices.Concat(a.Rules, p.Rules) {
		texts = append(texts, rule.Require)
	}
	return texts
}

func conditionsOfLabels(_ *writtenPack, a *packspec.Action) (texts []string) {
	for _, label := range a.Labels {
		texts = append(texts, label.When)
	}
	return texts
}

func conditionsOfResult(_ *writtenPack, a *packspec.Action) (texts []string) {
	for _, rule := range a.ResultRules {
		texts = append(texts, rule.When)
	}
	return texts
}

// texts returns conditions of an action as they are written. The pack may be nil.
func (p *writtenPack) texts(pick conditions, action string) []string {
	if p == nil || p.action(action) == nil {
		return nil
	}
	return slices.DeleteFunc(pick(p, p.action(action)), func(text string) bool { return text == "" })
}

var (
	readsCall    = lazy.Regexp(`\b(args|target|result|programs|paths)\b`)
	readsEffects = lazy.Regexp(`(^|[^.\w])(programs|paths)\b`)
)

// effectsOf returns what settles the programs and paths of an action's calls.
func (p *writtenPack) effectsOf(a *packspec.Action) any { return []any{p.Programs, p.Paths, a.Inspect} }

// canEvaluate reports whether a replay gets the true answers of some conditions, on input that
// the record lacks in part. It keeps those of the conditions that it was made with, which stand
// while all else that they read is the same. Any other must not need what is lost.
func (c *change) canEvaluate(
	pick conditions, action string, labelsDiffer bool, isLost func(string) bool,
) bool {
	for _, text := range c.now.texts(pick, action) {
		whole := c.now.lets.WrittenOut(text)
		if !readsCall().MatchString(whole) {
			continue
		}
		was := c.was()
		if !slices.Contains(was.texts(pick, action), text) {
			if was == nil || isLost(whole) {
				return false
			}
			continue
		}
		readsOtherLabels := labelsDiffer && !condition.LabelsIn(whole).IsEmpty()
		if readsOtherLabels || c.otherData || was.lets.WrittenOut(text) != whole {
			return false
		}
		effects := func(p *writtenPack) any { return p.effectsOf(p.action(action)) }
		if readsEffects().MatchString(whole) && !c.same(effects) {
			return false
		}
	}
	return true
}

// callRead finds the target, an argument, or all the arguments, and any holds that follows.
var callRead = lazy.Regexp(`\b(?:(target)|args(?:\.(\w+))?)\b(\.holds\()?`)

// readsRedacted reports whether a condition may read what was redacted from a proposal. What is
// left of a value still says which kinds it holds.
func readsRedacted(text string, p *pb.Proposal) bool {
	if readsEffects().MatchString(text) && hasMark(p.GetArguments()) {
		return true
	}
	for _, read := range callRead().FindAllStringSubmatch(text, -1) {
		var value any = p.GetArguments()
		switch target, argument, holds := read[1], read[2], read[3]; {
		case holds != "":
			continue
		case target != "":
			value = p.GetTarget()
		case argument != "":
			value = p.GetArguments().GetFields()[argument]
		}
		if hasMark(value) {
			return true
		}
	}
	return false
}

// secretMark begins what a record has in the place of a secret.
const secretMark = "[SECRET:"

// hasMark reports whether something was taken out of a value of the record.
func hasMark(v any) bool {
	text := jsonText(v)
	return redact.MarkPattern().MatchString(text) || strings.Contains(text, secretMark)
}

func jsonText(v any) string {
	data, _ := json.Marshal(v) // it was read from JSON
	return string(data)
}

// same reports whether both packs are known to have one value for a part.
func (c *change) same(part func(*writtenPack) any) bool {
	was := c.was()
	return was != nil && jsonText(part(was)) == jsonText(part(c.now))
}

// sameParameters matters since a record has the faults of a call that it cannot check again.
func (c *change) sameParameters(action string) bool {
	return c.same(func(p *writtenPack) any {
		if a := p.action(action); a != nil {
			return []any{a.Parameters, p.Actions[action] == nil}
		}
		return nil
	})
}

// judgesResultOf reports whether the pack can label a run for an action's result, or withhold it.
func (c *change) judgesResultOf(action string) bool {
	a := c.now.action(action)
	return a != nil && (a.ResultRules != nil || c.now.marks())
}

// treatsAlike reports whether both packs do the same with an action's result.
func (c *change) treatsAlike(action string) bool {
	return c.same(func(p *writtenPack) any {
		if a := p.action(action); a != nil {
			return []any{a.Result, a.ResultRules, p.Screen, p.Redact, p.Let}
		}
		return nil
	})
}

// labelsAlike reports whether both packs give the same labels for the same calls.
func (c *change) labelsAlike() bool {
	givers := func(p *writtenPack) map[string]any {
		all := map[string]any{}
		for name, a := range p.Actions {
			if a.Labels != nil || a.ResultRules != nil {
				all["action "+name] = []any{a.Labels, a.ResultRules, p.Let, p.effectsOf(a)}
			}
		}
		for name, source := range p.Sources {
			if source.Labels != nil {
				all["source "+name] = []any{source, p.Let}
			}
		}
		if p.marks() {
			all["screen"] = p.Screen
		}
		return all
	}
	return len(givers(c.now)) == 0 || c.same(func(p *writtenPack) any { return givers(p) })
}

// redactsOtherwise reports whether the pack might have left other values in some items.
func (c *change) redactsOtherwise(items ...any) bool {
	text := jsonText(items)
	hasMatch := c.now.redacted != nil && c.now.redacted.Find(text) != nil
	if !hasMatch && !redact.MarkPattern().MatchString(text) {
		return false
	}
	return !c.same(func(p *writtenPack) any { return p.Redact })
}
