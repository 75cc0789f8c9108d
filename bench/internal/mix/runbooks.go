package mix

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

var (
	systems = []string{
		"coolant", "water", "reactor", "rover", "antenna",
		"airlock", "hydroponics", "battery", "propellant", "radiator",
	}
	// Each source reports these. The first two also occur in the mix, so one
	// runbook in five has a keyword that can match though its condition does not hold.
	quantities = []string{
		"pressure", "temperature", "flow", "voltage", "current",
		"vibration", "level", "humidity", "torque", "speed",
	}
)

// WithRunbooks returns the pack with as many more runbooks as make n, each on a
// metric of its own that a new source declares. No item of the mix reports one,
// so the verdicts stay the same.
func (p Pack) WithRunbooks(n int) (Pack, error) {
	base, err := p.Compile()
	if err != nil {
		return "", err
	}
	r := random{rand.New(rand.NewPCG(0, 0))}
	var sources, runbooks strings.Builder
	for i := range n - len(base.Runbooks()) {
		nth := i / len(quantities)
		u := unit{systems[nth%len(systems)], 1 + nth/len(systems)}
		if i%len(quantities) == 0 {
			sources.WriteString(u.declaration())
		}
		runbooks.WriteString(r.runbook(u, quantities[i%len(quantities)]))
	}
	p, err = p.edit("\nsources:\n", "\nsources:\n"+sources.String())
	if err != nil {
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

func (r random) runbook(u unit, quantity string) string {
	condition := r.condition(u, quantity)
	allowed := pick(r, "REQUEST_EVIDENCE", "REROUTE_POWER")
	prohibited := pick(r, "", "", "", "VENT_MODULE", "SEAL_BULKHEAD")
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

`, u.source(), strings.ToUpper(quantity), quantity, u.system, u.number,
		condition, allowed, prohibited)
}

// condition takes one of the shapes that authors write.
func (r random) condition(u unit, quantity string) string {
	const (
		above      = `events.exists(e, e.metric == %q && e.value > %v)`
		outOfRange = `latest.exists(e, e.metric == %q && (e.value < %v || e.value > %v))`
		fellFast   = `events.exists(e, e.metric == %q && e.previous_value - e.value > %v && ` +
			`e.window_seconds <= %d)`
		rose      = `events.exists(e, e.source == %q && e.value - e.previous_value > %v)`
		underLoad = `latest.exists(e, e.metric == %q && e.value > %v) && ` +
			`latest.exists(e, e.metric == "power_kw" && e.value > %v)`
	)
	metric := u.metric(quantity)
	low := r.between(1, 40)
	high := r.between(60, 900)
	seconds := 30 + r.IntN(600)
	return pick(r,
		fmt.Sprintf(above, metric, high),
		fmt.Sprintf(outOfRange, metric, low, high),
		fmt.Sprintf(fellFast, metric, low, seconds),
		fmt.Sprintf(rose, u.source(), high),
		fmt.Sprintf(underLoad, metric, high, low))
}
