package packspec

import (
	"fmt"
	"slices"
	"strings"

	"example.com/interlock/internal/document"
)

// A ruleName is what an entry of disable can stand for: an action's rule, or with no action
// every rule that has the id.
type ruleName struct{ action, id string }

func (r ruleName) String() string {
	if r.action == "" {
		return r.id
	}
	return r.action + "/" + r.id
}

// disable returns a base without the rules that a pack switches off.
func (m *merger) disable(base, own *document.Node) *document.Node {
	entries := own.Get("disable").Items()
	if len(entries) == 0 {
		return base
	}
	known := ruleNames(base, own)
	off := map[ruleName]bool{}
	for _, entry := range entries {
		text, _ := entry.Value.(string)
		switch meanings := known[text]; {
		case text == "": // the schema reports it
		case len(meanings) == 0:
			m.faults.Add(entry.At, fmt.Sprintf("disable: the base has no rule %q", text),
				disableHint(text, base, known))
		case len(meanings) > 1:
			m.faults.Add(entry.At, fmt.Sprintf("disable: %q can be read as more than one rule", text),
				"an id or an action of the base holds a slash: write the other form, ID or ACTION/ID")
		default:
			off[meanings[0]] = true
		}
	}
	actions := base.Get("actions").Members()
	for name, action := range actions {
		actions[name] = withoutRules(action, name, off)
	}
	return withoutRules(base, "", off).With("actions", base.Get("actions").WithMembers(actions))
}

// ruleNames returns what each possible entry of disable means. A pack's new action counts as
// having the rules of the patterns that it wins over, so that it can say it does without.
func ruleNames(base, own *document.Node) map[string][]ruleName {
	known := map[string][]ruleName{}
	add := func(action string, owner *document.Node) {
		for _, id := range ruleIDs(owner) {
			for _, name := range []ruleName{{id: id}, {action: action, id: id}} {
				if !slices.Contains(known[name.String()], name) {
					known[name.String()] = append(known[name.String()], name)
				}
			}
		}
	}
	add("", base)
	for name, action := range base.Get("actions").Members() {
		add(name, action)
	}
	for name, pattern := range displacedPatterns(base, own) {
		add(name, base.Get("actions", pattern))
	}
	return known
}

// ruleKeys are those under which an action has rules.
var ruleKeys = []string{"rules", "result_rules"}

// ruleIDs lists the rules of an action, or the shared ones of a policy.
func ruleIDs(owner *document.Node) []string {
	var ids []string
	for _, key := range ruleKeys {
		for _, rule := range owner.Get(key).Items() {
			ids = append(ids, idOf(rule))
		}
	}
	return ids
}

func disableHint(text string, base *document.Node, known map[string][]ruleName) string {
	for _, id := range ruleIDs(base) {
		if strings.HasSuffix(text, "/"+id) {
			return fmt.Sprintf("%s is a shared rule: disable it as %[1]s, "+
				"and declare it again for the actions that keep it", id)
		}
	}
	var ids, ofAction []string
	for _, entry := range Names(known) {
		switch name := known[entry][0]; {
		case name.action == "":
			ids = append(ids, entry)
		case strings.HasPrefix(text, name.action+"/"):
			ofAction = append(ofAction, entry)
		}
	}
	if ofAction != nil {
		return document.Choices("that action has", ofAction)
	}
	return document.Choices("write ID or ACTION/ID; the base's ids are", ids)
}

func withoutRules(owner *document.Node, action string, off map[ruleName]bool) *document.Node {
	isOff := func(rule *document.Node) bool {
		return off[ruleName{id: idOf(rule)}] || off[ruleName{action: action, id: idOf(rule)}]
	}
	for _, key := range ruleKeys {
		if rules := owner.Get(key); rules.IsList() {
			owner = owner.With(key, rules.WithItems(slices.DeleteFunc(rules.Items(), isOff)))
		}
	}
	return owner
}
