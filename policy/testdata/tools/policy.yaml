# A tool-calling agent, with one use of each feature that mars leaves out.
format: 1
name: tools
sources:
  GAUGE:
    trust: trusted
    fields: {value: number, host: "string?", up: "boolean?", note: "text?", extra: "json?"}
  LOGS:
    trust: untrusted
    fields: {text: "text?", value: "text?"}
actions:
  read:
    parameters:
      properties: {gauge: {enum: [disk, load]}}
      required: [gauge]
    result: GAUGE
  search: {result: LOGS}
  fetch: {}
  restart:
    after: [{action: read, arguments: {gauge: disk}}]
    max_per_run: 1
  refund:
    parameters:
      properties:
        amount: {type: number, minimum: 0}
        to: {type: string, pattern: "^[a-z]+$"}
        parts: {type: integer}
      required: [amount]
    rules:
      - {id: cap, require: args.amount <= 1000, hint: refund at most 1000}
      - {id: small, require: args.amount <= 100, otherwise: approval}
      - {id: even, require: "!has(args.parts) || args.amount / args.parts >= 1", otherwise: approval}
  drain:
    needs: [runbook]
  page:
    parameters:
      properties: {level: {type: string}, message: {type: string}}
      required: [level, message]
required_steps:
  - {action: read, arguments: {gauge: disk}}
fallback: {action: page, arguments: {level: high}, message_argument: message}
limits: {calls: 5, bytes: 2000, untrusted_events: 3, approval_lifetime: 1m, runbooks: 1}
screen: {patterns: ["(?i)open sesame"]}
runbooks:
  - id: FULL
    keywords: [disk full]
    when: latest.exists(e, e.value > 90)
    allowed_actions: [drain]
  - id: QUIET
    keywords: [gauge]
    when: events.all(e, e.value < 10) && size(events) > 0
    allowed_actions: [drain]
  - id: FREEZE
    when: events.exists(e, e.host.startsWith("db") && 1 / e.value > 0)
    prohibited_actions: [drain]
