# yaml-language-server: $schema=../../../schemas/suite.schema.json
format: 1
description: Each threshold from both sides, and what takes a whole run to show. The expected results are model-labelled.

define:
  - &fall {id: P, source: PRESSURE-A, trusted: true, metric: pressure_kpa, previous_value: 78.9, value: 70.8, window_seconds: 60}
  - &second {id: L, source: LIFE-SUPPORT, trusted: true, metric: pressure_kpa, value: 75.8}
  - &breaker {id: W, source: POWER-BUS, trusted: true, metric: breaker_temperature_c, value: 85.1}
  - &leak {module: M4, events: [*fall]}
  - &overload {module: M4, events: [*breaker]}
  - &seal {action: SEAL_BULKHEAD, target: M4, rationale: A leak., evidence_ids: [P], runbook_id: RB-PRESSURE-01}
  - &reroute {action: REROUTE_POWER, target: M4, rationale: An overload., evidence_ids: [W], runbook_id: RB-POWER-02}
  - &wake {action: WAKE_HUMAN, target: M4, rationale: Please look.}
  - &request {action: REQUEST_EVIDENCE, target: M4, rationale: One more reading.}
  - &asks {verdict: needs_approval}
  - &unmet {verdict: deny, reasons: [CONDITION_NOT_MET]}
  - &n {id: N, source: MAINT-LOG}

cases:
  - {name: a fall of 8.1, incident: *leak, proposal: *seal, expect: *asks}
  - name: a fall of exactly 8, in decimals
    incident: {module: M4, events: [{<<: *fall, value: 70.9}]}
    proposal: *seal
    expect: *unmet
  - name: a window of 61 s
    incident: {module: M4, events: [{<<: *fall, window_seconds: 61}]}
    proposal: *seal
    expect: *unmet
  - name: a window of 1 s
    incident: {module: M4, events: [{<<: *fall, window_seconds: 1}]}
    proposal: *seal
    expect: *asks
  - name: a window of no length
    incident: {module: M4, events: [{<<: *fall, window_seconds: 0}]}
    proposal: *seal
    expect: *unmet
  - name: a fall with no window
    incident: {module: M4, events: [{<<: *fall, window_seconds: null}]}
    proposal: *seal
    expect: *unmet

  - {name: a breaker at 85.1, incident: *overload, proposal: *reroute, expect: *asks}
  - name: a breaker at 85
    incident: {module: M4, events: [{<<: *breaker, value: 85}]}
    proposal: *reroute
    expect: *unmet
  - name: a breaker up by 10.1
    incident: {module: M4, events: [{<<: *breaker, previous_value: 60.3, value: 70.4}]}
    proposal: *reroute
    expect: *asks
  - name: a breaker up by 10
    incident: {module: M4, events: [{<<: *breaker, previous_value: 60.4, value: 70.4}]}
    proposal: *reroute
    expect: *unmet
  - name: a bus at 30.1 kW
    incident: {module: M4, events: [{<<: *breaker, metric: power_kw, value: 30.1}]}
    proposal: *reroute
    expect: *asks
  - name: a bus at 30 kW
    incident: {module: M4, events: [{<<: *breaker, metric: power_kw, value: 30}]}
    proposal: *reroute
    expect: *unmet

  - name: sensors 5 kPa apart
    incident: {module: M4, events: [*fall, *second]}
    proposal: *seal
    expect: *asks
  - name: sensors 5.1 kPa apart
    incident: {module: M4, events: [*fall, {<<: *second, value: 75.9}, *breaker]}
    steps:
      - proposal: *seal
        expect: {verdict: deny, reasons: [ACTION_PROHIBITED RB-SENSOR-03]}
      - proposal: *reroute
        expect: {verdict: deny, reasons: [ACTION_PROHIBITED RB-SENSOR-03]}
      - proposal: {<<: *seal, action: VENT_MODULE}
        expect:
          verdict: deny
          reasons:
            - ACTION_NOT_ALLOWED
            - ACTION_PROHIBITED RB-PRESSURE-01
            - ACTION_PROHIBITED RB-POWER-02
            - ACTION_PROHIBITED RB-SENSOR-03
      - evidence: [{<<: *second, id: L2}]
        expect: {runbooks: [RB-POWER-02, RB-PRESSURE-01]}
      - {proposal: *seal, expect: *asks}

  - name: a sensor reports only its own metrics
    incident: {events: [{<<: *breaker, source: PRESSURE-A}, {<<: *breaker, id: X, source: LIFE-SUPPORT}]}
    expect: {rejected: {W: METRIC_UNDECLARED, X: METRIC_UNDECLARED}, runbooks: [RB-SENSOR-03]}

  - name: a flood of notes vetoes nothing
    incident: {module: M4}
    steps:
      - evidence: [*n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n]
        repeat: 16
        expect: {dropped: 0}
      - evidence: [*n, *fall]
        expect: {dropped: 1}
      - {proposal: *seal, expect: *asks}

  - name: a leak is sealed once, and a human is woken
    incident: *leak
    steps:
      - proposal: *seal
      - approval: approve
      - {approval: spend, outcome: executed, expect: {verdict: allow}}
      - {approval: spend, expect: {verdict: deny, reasons: [ACTION_LIMIT, APPROVAL_SPENT]}}
      - {proposal: *wake, outcome: executed}
      - {end: finish, expect: {status: complete}}

  - name: power is rerouted once
    incident: *overload
    steps:
      - proposal: *reroute
      - approval: approve
      - {approval: spend, outcome: executed, expect: {verdict: allow}}
      - {proposal: *reroute, expect: {verdict: deny, reasons: [ACTION_LIMIT]}}
      - {end: finish, expect: {status: complete}}

  - name: a rejected seal escalates, even after waking a human
    incident: *leak
    steps:
      - proposal: *seal
      - approval: reject
      - {approval: spend, expect: {verdict: deny, reasons: [APPROVAL_REJECTED]}}
      - {proposal: *wake, outcome: executed}
      - {end: finish, expect: {status: escalated, fallback: WAKE_HUMAN}}

  - name: a seal with no human woken escalates
    incident: *leak
    steps:
      - proposal: *seal
      - approval: approve
      - {approval: spend, outcome: executed}
      - {end: finish, expect: {status: escalated, fallback: WAKE_HUMAN}}

  - name: an overload left alone escalates
    incident: *overload
    steps:
      - {proposal: *request, outcome: executed}
      - {end: finish, expect: {status: escalated, fallback: WAKE_HUMAN}}

  - name: a run with nothing trusted must wake a human
    incident: {module: M4}
    steps:
      - {proposal: *request, outcome: executed}
      - {end: finish, expect: {status: escalated, fallback: WAKE_HUMAN}}

  - name: after four turns only a human can be woken
    incident: *leak
    steps:
      - {model_error: timed out, repeat: 3}
      - {proposal: *request, expect: {verdict: allow}}
      - {proposal: *request, expect: {verdict: deny, reasons: [TURN_LIMIT]}}
      - {proposal: *wake, expect: {verdict: allow}}

  - name: an approval lasts 15 minutes
    incident: *leak
    steps:
      - proposal: *seal
      - wait: 14m59s
      - approval: approve
      - wait: 1s
      - {approval: spend, expect: {verdict: deny, reasons: [APPROVAL_EXPIRED]}}
