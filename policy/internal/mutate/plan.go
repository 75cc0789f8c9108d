package mutate

import (
	"regexp"
	"slices"

	"example.com/interlock/internal/packspec"
)

// plan weakens what keeps a planned action from running.
func (m *mutator) plan() {
	plan := m.policy.Plan
	if plan == nil {
		return
	}
	sites := &plan.Authorization.Sites
	tried := slices.Clone(*sites)
	for _, name := range packspec.Names(m.policy.Actions) {
		entry := m.policy.Actions[name].Plan
		if entry == nil {
			continue
		}
		if site := packspec.SiteOf(entry.Target); !slices.Contains(tried, site) {
			tried = append(tried, site)
			m.add("the plan may reach "+site, set(sites, append(slices.Clone(*sites), site)))
		}
		m.planEntry(name, entry)
	}
	m.raiseLimit("the plan", "budget", &plan.Budget)
	if plan.FactsFrom != "" {
		m.add("the plan ignores what the incident measured", unset(&plan.FactsFrom))
	}
	m.precheck(&plan.Precheck)
}

func (m *mutator) planEntry(action string, entry *packspec.PlanEntry) {
	for _, fact := range packspec.Names(entry.Requires) {
		if entry.Requires[fact] != nil {
			m.add(action+" does not require "+fact, unsetKey(entry.Requires, fact))
		}
	}
	if !entry.Passive && m.policy.Plan.Precheck.PassiveOnlyWhen != "" {
		m.add(action+" counts as passive", set(&entry.Passive, true))
	}
}

func (m *mutator) precheck(precheck *packspec.Precheck) {
	conditions := precheck.StopWhen + " " + precheck.PassiveOnlyWhen
	for i, name := range precheck.Inputs {
		// Without an input that a condition reads, the pack would not compile.
		isRead := regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + `\b`).MatchString(conditions)
		if !isRead {
			m.add("the gate does without "+name, remove(&precheck.Inputs, i))
		}
	}
	m.precheckCondition("stop_when", &precheck.StopWhen)
	m.precheckCondition("passive_only_when", &precheck.PassiveOnlyWhen)
}

func (m *mutator) precheckCondition(key string, text *string) {
	if *text != "" {
		m.add("the gate has no "+key, unset(text))
		m.thresholds(key, text, directions{tighten: true})
	}
}
