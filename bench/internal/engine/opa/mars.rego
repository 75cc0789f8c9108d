# Whether RB-PRESSURE-01 of the mars pack allows SEAL_BULKHEAD.
package mars

metrics := {
	"PRESSURE-A": {"pressure_kpa"},
	"POWER-BUS": {"power_kw", "breaker_temperature_c"},
	"LIFE-SUPPORT": {"pressure_kpa", "o2_percent", "co2_ppm"},
}

default allow := false

# The cheap tests come first, and the rules below run only if they are reached.
allow if {
	input.proposal.action == "SEAL_BULKHEAD"
	input.proposal.runbook_id == "RB-PRESSURE-01"
	input.proposal.target == input.incident.module
	input.proposal.rationale != ""
	cites_fast_loss
	cites_only_trusted
	not sensors_disagree
}

trusted := [e |
	some e in input.incident.events
	e.trusted == true
	metrics[e.source][e.metric]
]

pressures := [e | some e in trusted; e.metric == "pressure_kpa"]

cites_fast_loss if {
	some e in pressures
	e.id in input.proposal.evidence_ids
	e.window_seconds > 0
	e.window_seconds <= 60
	e.previous_value - e.value > 8
}

cites_only_trusted if {
	every id in input.proposal.evidence_ids {
		trusted[_].id == id
	}
}

# RB-SENSOR-03. Its other case, that no event is trusted, cannot meet cites_fast_loss.
sensors_disagree if {
	some i, a in pressures
	some j, b in pressures
	a.source != b.source
	a.value - b.value > 5
	not superseded(i)
	not superseded(j)
}

superseded(i) if {
	some j, later in pressures
	j > i
	later.source == pressures[i].source
}
