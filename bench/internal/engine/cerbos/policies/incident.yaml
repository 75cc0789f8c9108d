apiVersion: api.cerbos.dev/v1
description: Whether RB-PRESSURE-01 of the mars pack allows SEAL_BULKHEAD.
resourcePolicy:
  resource: incident
  version: default
  constants:
    local:
      metrics:
        PRESSURE-A: [pressure_kpa]
        POWER-BUS: [power_kw, breaker_temperature_c]
        LIFE-SUPPORT: [pressure_kpa, o2_percent, co2_ppm]
  variables:
    local:
      trusted: R.attr.events.filter(e, e.trusted && e.source in C.metrics && e.metric in C.metrics[e.source])
      pressures: V.trusted.filter(e, e.metric == "pressure_kpa")
  rules:
    # One expression, cheapest test first, so that a denial stops early. Its last
    # test is RB-SENSOR-03, whose other case, that no event is trusted, fails sooner.
    - actions: [SEAL_BULKHEAD]
      roles: [agent]
      effect: EFFECT_ALLOW
      condition:
        match:
          expr: >-
            R.attr.runbook_id == "RB-PRESSURE-01"
            && R.attr.target == R.attr.module
            && R.attr.rationale != ""
            && V.pressures.exists(e, e.id in R.attr.evidence_ids && has(e.window_seconds) && has(e.previous_value)
              && e.window_seconds > 0.0 && e.window_seconds <= 60.0 && e.previous_value - e.value > 8.0)
            && R.attr.evidence_ids.all(id, V.trusted.exists(e, e.id == id))
            && !V.pressures.exists(i, a, V.pressures.exists(j, b, a.value - b.value > 5.0
              && !V.pressures.exists(k, later, k > i && later.source == a.source || k > j && later.source == b.source)))
