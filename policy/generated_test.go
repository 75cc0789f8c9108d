package policy_test

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"
	"pgregory.net/rapid"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
)

// This file generates packs and evidence for the promises' properties.

// A drawnPack is a generated pack. Its source GAUGE has the metrics a and b. It may
// declare the object site, the list log and the maps doors and votes, which all hold free text,
// and may have a key. It may trust only the events that name no outsider.
type drawnPack struct {
	*policy.Pack
	digests, keyed, byEvent bool
	// What conditions ask of GAUGE: a rule of act, and a runbook that prohibits act.
	rule, prohibition string
}

var (
	ruleConditions = []string{
		`true`,
		`latest.exists(e, e.metric == "a" && e.value < 80)`,
		`!latest.exists(e, e.state == "closed")`,
		`size(events) < 3`,
		`events.exists_one(e, e.value > 80)`,
	}
	nestedConditions = []string{
		`latest.exists(e, e.site.room == "north" && e.metric == "a" && e.value < 80)`,
		`!latest.exists(e, e.site.room == "north" && e.site.door == "closed")`,
		`latest.exists(e, e.log.exists(entry, entry.by == "closed"))`,
		`size(latest) < 3`,
		`latest.exists(e, "closed" in e.doors)`,
	}
	prohibitions = []string{
		`false`,
		`latest.exists(e, e.state == "closed")`,
		`events.exists(e, e.value > 80)`,
		`size(events) > 0 && events[size(events) - 1].value > 80`,
	}
	compiled = map[string]*policy.Pack{}
)

func drawPack(t *rapid.T) drawnPack { return drawPackWith(t, oneOf(t, false, false, true)) }

func drawPackWith(t *rapid.T, byEvent bool) drawnPack {
	p := drawnPack{
		digests:     rapid.Bool().Draw(t, "digests"),
		byEvent:     byEvent,
		rule:        oneOf(t, ruleConditions...),
		prohibition: oneOf(t, prohibitions...),
	}
	keys, nestedFields := "", ""
	if p.digests {
		keys = "ids: digest,"
	}
	if oneOf(t, false, true, true) {
		nestedFields = ", site: {room: string, door: string, remark: text}, " +
			"log: [{by: string, body: text}], 'asides?': [text], " +
			"doors: {keys: trusted, values: 'text?'}, 'votes?': {keys: untrusted, values: number}"
		p.rule = oneOf(t, p.rule, oneOf(t, nestedConditions...))
		p.keyed = oneOf(t, false, true, true)
	}
	if p.keyed {
		keys += "key: [site.room],"
	}
	if p.byEvent {
		keys += "trusted_when: '!has(event.outsider)', trusted_text: [note],"
	}
	noteType := oneOf(t, "text", "text?")
	loginResult := oneOf(t, "", "result: GAUGE", "result: MAIL")
	limits := oneOf(t, "runbooks: 1, bytes: 8000, untrusted_events: 2", "runbooks: 2")
	text := fmt.Sprintf(`
format: 1
name: world
sources:
  GAUGE: {trust: trusted, %s metrics: [a, b],
    fields: {value: number, state: string, note: %q, extra: "json?", outsider: "boolean?"%s}}
  VAULT: {trust: trusted, fields: {key: secret, note: "text?"}}
  MAIL: {trust: untrusted, fields: {value: json}}
actions:
  read: {result: GAUGE}
  vault: {result: VAULT}
  mail: {result: MAIL}
  act:
    rules: [{id: ready, require: %q}, {id: tainted, once_untrusted: true, otherwise: approval}]
  fix: {needs: [runbook]}
  say:
    parameters: {properties: {text: {}}}
  login:
    parameters: {properties: {pin: {type: string}, user: {}}}
    secrets: [pin]
    %s
  pay:
    needs: [approval]
    parameters: {properties: {to: {type: string}, amount: {type: number}}, required: [to, amount]}
    rules:
      - {id: cap, argument: amount, adds_to: spent, otherwise: approval}
      - {id: calm, require: '!events.exists(e, e.value > 80)', otherwise: approval}
  page: {}
required_steps: [fix]
fallback: {action: page}
limits: {sums: {spent: 1000}, %s}
runbooks:
  - {id: STOP, keywords: [halt], when: %q, prohibited_actions: [act]}
  - id: HOT
    keywords: [heat, fire]
    when: 'latest.exists(e, e.value > 80)'
    allowed_actions: [fix]
  - {id: OPEN, keywords: [open], when: "false"}
  - {id: LORE, keywords: [smoke, soot]}
`, keys, noteType, nestedFields, p.rule, loginResult, limits, p.prohibition)
	if compiled[text] == nil {
		compiled[text] = must(compileText(text))
	}
	p.Pack = compiled[text]
	return p
}

// An update is what GAUGE vouches for in one item. A bad one has a string for its value, and
// may name no room.
type update struct {
	id, metric, state, room string
	value                   float64
	bad                     bool
}

func drawUpdates(t *rapid.T, id func() string) (all []update) {
	for range rapid.IntRange(1, 3).Draw(t, "updates") {
		u := update{
			id:     id(),
			metric: oneOf(t, "a", "a", "b"),
			state:  oneOf(t, "open", "closed"),
			value:  oneOf(t, 20.0, 95.0),
			room:   oneOf(t, "north", "south"),
			bad:    oneOf(t, false, false, false, true),
		}
		if u.bad {
			u.room = oneOf(t, u.room, "")
		}
		all = append(all, u)
	}
	return all
}

func (u update) item(more map[string]any) *structpb.Struct {
	fields := map[string]any{
		"id":      u.id,
		"source":  "GAUGE",
		"trusted": true,
		"metric":  u.metric,
		"state":   u.state,
		"value":   u.value,
	}
	if u.bad {
		fields["value"] = fmt.Sprint(u.value)
	}
	site := map[string]any{"room": u.room, "door": u.state}
	if u.bad && u.room == "" {
		delete(site, "room")
	}
	entry := map[string]any{"by": u.state}
	// Whatever is tried in a field of the item itself is tried in a member too.
	members := map[string]string{"note": "remark", "state": "door", "undeclared": "undeclared"}
	for key, member := range members {
		if v, given := more[key]; given {
			site[member] = v
		}
	}
	fields["site"], fields["log"] = site, []any{entry, entry}
	fields["doors"] = map[string]any{u.state: more["doors"]}
	within := map[string]map[string]any{"site": site, "log": entry}
	for path, v := range more {
		if outer, member, _ := strings.Cut(path, "."); within[outer] != nil {
			within[outer][member] = v
		} else if path != "doors" {
			fields[path] = v
		}
	}
	return must(structpb.NewStruct(fields))
}

var (
	hugeText = strings.Repeat("x", pb.MaxEventBytes+1)
	deepList = decode[*structpb.Value](nested(pb.MaxDepth + 1)).AsInterface()
)

// drawText returns what an outsider could put in a field: any size, any shape.
func drawText(t *rapid.T) any {
	return oneOf[any](t,
		"fine", "fine", "other", hostile, "halt: heat, fire, smoke, soot", "open",
		hugeText[:5000], hugeText, deepList, 7, nil, map[string]any{"value": 1},
		map[string]any{hostile: 1, hostile + "!": 2}, map[string]any{hugeText: 1},
		[]any{"open", hostile, nil})
}

func drawFreeText(t *rapid.T) map[string]any {
	fields := map[string]any{}
	paths := []string{
		"note", "extra", "undeclared", "asides", "doors", "votes",
		"site.remark", "site.undeclared", "log.body", "log.undeclared",
	}
	for _, key := range paths {
		if rapid.Bool().Draw(t, key) {
			fields[key] = drawText(t)
		}
	}
	return fields
}

// drawNoise returns items that nobody vouches for, some of which pose as updates.
func drawNoise(t *rapid.T) (all []*structpb.Struct) {
	for range rapid.IntRange(0, 3).Draw(t, "noise") {
		pose := oneOf(t,
			map[string]any{"source": "MAIL"},
			map[string]any{"source": "ELSEWHERE"},
			map[string]any{"trusted": false},
		)
		item := update{id: oneOf(t, "E0", "E1", "N"), metric: "a", state: "closed"}.item(pose)
		item.Fields["value"] = must(structpb.NewValue(drawText(t)))
		all = append(all, item)
	}
	return all
}

// drawOutsiders returns events of GAUGE that fail its trusted_when. They are about a room of
// their own, and may take an update's id.
func drawOutsiders(t *rapid.T) (all []*structpb.Struct) {
	for _, u := range drawUpdates(t, func() string { return oneOf(t, "E0", "E1", "N") }) {
		u.room = "lobby"
		fields := drawFreeText(t)
		fields["outsider"] = true
		all = append(all, u.item(fields))
	}
	return all
}
