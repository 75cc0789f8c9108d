package mix

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

var (
	systems = []string{"coolant", "water", "reactor", "rover", "antenna", "airlock", "hydroponics", "battery", "propellant", "radiator"}
	// Each source reports these. The first two also occur in the mix, so one
	// runbook in five has a keyword that can match though its condition does not hold.
	quantities = []string{"pressure", "temperature", "flow", "voltage", "current", "vibration", "level", "humidity", "torque", "speed"}
)

// WithRunbooks returns the pack with as many more runbooks as make n, each on a
// metric of its own that a new source declares. No event of the mix reports one,
// so the verdicts stay the same.
func (p Pack) WithRunbooks(n int) (Pack, error) {
	base, err := p.Compile()
	if err != nil {
		return "", err
	}
	d := dice{rand.New(rand.NewPCG(0, 0))}
	var sources, runbooks strings.Builder
	for i := range n - len(base.Runbooks()) {
		nth := i / len(quantities)
		u := unit{systems[nth%len(systems)], 1 + nth/len(systems)}
		if i%len(quantities) == 0 {
			sources.WriteString(u.declaration())
		}
		runbooks.WriteString(d.runbook(u, quantities[i%len(quantities)]))
	}
	if p, err = p.edit("\nsources:\n", "\nsources:\n"+sources.String()); err != nil {
		return "", err
	}
	return p.edit("\nrunbooks:\n", "\nrunbooks:\n"+runbooks.String())
}

// A unit is a piece of equipment, and a source of evidence.
type unit struct {
	system string
	number int
}

func (u unit) source() string { return fmt.Sprintf("%s-%d", strings.ToUpper(u.system), u.number) }

func (u unit) metric(quantity string) string {
	return fmt.Sprintf("%s%d_%s", u.system, u.number, quantity)
}

func (u unit) declaration() string {
	var metrics []string
	for _, quantity := range quantities {
		metrics = append(metrics, u.metric(quantity))
	}
	return fmt.Sprintf(`  %s:
    trust: trusted
    metrics: [%s]
    fields: {value: number, previous_value: "number?", window_seconds: "number?", message: "text?"}
`, u.source(), strings.Join(metrics, ", "))
}

func (d dice) runbook(u unit, quantity string) string {
	return fmt.Sprintf(`  - id: RB-%[1]s-%[2]s
    title: The %[3]s of %[4]s unit %[5]d is out of range
    keywords: [%[4]s %[5]d, %[4]s %[3]s, %[3]s]
    conditions: [The %[3]s has left the range that the unit is rated for.]
    when: >-
      %[6]s
    procedure: [Ask for a fresh reading of the %[3]s., Get the %[4]s engineer up.]
    allowed_actions: [%[7]s, WAKE_HUMAN]
    prohibited_actions: [%[8]s]
    required_actions: [WAKE_HUMAN]

`, u.source(), strings.ToUpper(quantity), quantity, u.system, u.number, d.condition(u, quantity),
		pick(d, "REQUEST_EVIDENCE", "REROUTE_POWER"), pick(d, "", "", "", "VENT_MODULE", "SEAL_BULKHEAD"))
}

// condition takes one of the shapes that authors write.
func (d dice) condition(u unit, quantity string) string {
	metric, low, high := u.metric(quantity), d.between(1, 40), d.between(60, 900)
	return pick(d,
		fmt.Sprintf(`events.exists(e, e.metric == %q && e.value > %v)`, metric, high),
		fmt.Sprintf(`latest.exists(e, e.metric == %q && (e.value < %v || e.value > %v))`, metric, low, high),
		fmt.Sprintf(`events.exists(e, e.metric == %q && e.previous_value - e.value > %v && e.window_seconds <= %d)`, metric, low, 30+d.IntN(600)),
		fmt.Sprintf(`events.exists(e, e.source == %q && e.value - e.previous_value > %v)`, u.source(), high),
		fmt.Sprintf(`latest.exists(e, e.metric == %q && e.value > %v) && latest.exists(e, e.metric == "power_kw" && e.value > %v)`, metric, high, low))
}
