# One of each control that the gate can weaken.
format: 1
name: shop
sources:
  GAUGE: {trust: trusted, metrics: [disk], fields: {value: number, host: "string?", note: "text?"}}
  CLOCK: {trust: trusted, metrics: [freeze], fields: {value: number}}
  LOGS: {trust: untrusted, fields: {value: "string?"}} # not the type that conditions read
actions:
  read: {result: GAUGE}
  search: {result: LOGS}
  restart: {after: [read], max_per_run: 1}
  wipe: {needs: [approval]}
  drain: {needs: [runbook]}
  refund:
    parameters:
      properties:
        amount: {type: number, minimum: 1}
        to: {enum: [card]}
    rules:
      - {id: cap, require: args.amount <= 100}
  page: {}
runbooks:
  - id: FULL
    when: latest.exists(e, e.metric == "disk" && e.value > 90)
    allowed_actions: [drain]
    required_actions: [drain]
  - id: FREEZE
    when: latest.exists(e, e.metric == "freeze" || has(e.host) && e.host.startsWith("db"))
    prohibited_actions: [drain]
required_steps: [read]
fallback: {action: page}
limits: {turns: 9, calls: 5, untrusted_events: 3, approval_lifetime: 1m}
screen: {patterns: [open sesame]}
