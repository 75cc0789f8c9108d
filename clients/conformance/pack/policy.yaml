format: 1
name: conformance
description: The policy that every client is tested against.

principal: {role: "string?"}

budgets:
  tips: {max: 10, window: 1h, per: principal.id}

sources:
  ALERTS:
    trust: trusted
    ids: digest
    payload: {events: alerts, module: service}
    fields: {name: string}
  STOCK:
    trust: trusted
    fields: {item: string, count: number}

actions:
  echo:
    parameters: {additionalProperties: true}
  greet:
    parameters:
      properties: {name: {enum: ["Zoë 李 🚀"]}}
      required: [name]
  pay:
    parameters:
      properties:
        to: {type: string}
        amount: {type: integer}
      required: [to, amount]
    rules:
      - {id: ceiling, require: args.amount <= 1000, hint: pay at most 1000}
      - {id: unattended, require: args.amount <= 100, otherwise: approval}
  ship:
    parameters:
      properties:
        item: {type: string}
        kilos: {type: number}
      required: [item, kilos]
    rules:
      - {id: known, argument: item, from: [task, STOCK.item]}
      - {id: load, argument: kilos, adds_to: kilos}
  count:
    result: STOCK
  restock:
    needs: [runbook]
  shred:
    needs: [approval]
    rules: [{id: after-reading, once_untrusted: true, otherwise: approval}]
  backup: {}
  migrate:
    after: [backup]
    max_per_run: 1
  sign:
    rules: [{id: senior, require: 'has(principal.role) && principal.role == "senior"'}]
  tip:
    parameters:
      properties: {amount: {type: number}}
      required: [amount]
    rules: [{id: tips, argument: amount, adds_to: tips}]
  post:
    parameters:
      properties: {size: {type: number}}
      required: [size]
    rules:
      - {id: trial, require: args.size <= 10, mode: shadow}
      - {id: large, require: args.size <= 100, otherwise: approval}
  silence:
    parameters:
      properties: {name: {type: string}}
      required: [name]
    rules: [{id: firing, argument: name, from: [ALERTS.name]}]
  "get_*": {}
  "get_order_*":
    parameters:
      properties: {order: {type: string}}
      required: [order]
  page:
    parameters:
      properties: {text: {type: string}}

runbooks:
  - id: RB-EMPTY
    when: events.exists(e, e.count == 0)
    allowed_actions: [restock]

limits:
  sums: {kilos: 0.3}

fallback: {action: page, message_argument: text}
