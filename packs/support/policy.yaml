# yaml-language-server: $schema=../../schemas/policy.schema.json
#
# A support agent's refunds. To make it your own, start a pack with extends: support.
format: 1
name: support
description: Look up orders, and refund them within what the member of staff may.

# It only says what it would have stopped: see interlock decisions list --shadow.
# When that list holds no surprises, write mode: enforce.
mode: shadow

principal: {id: string, role: string} # the member of staff for whom the agent acts

data:
  fraud: {file: fraud.txt} # a new list reaches open conversations at their next call
  limits: {file: limits.csv, key: role, fields: {most: number}}

budgets:
  daily: {max: 5000, window: 24h, per: principal.id}

sources:
  ORDERS:
    trust: trusted
    ids: digest
    key: [order]
    fields: {order: string, disputed: boolean, total: "number?", note: "text?"}

let:
  hour: now.getHours("Europe/Berlin")
  weekday: now.getDayOfWeek("Europe/Berlin") # Sunday is 0
  office_hours: weekday >= 1 && weekday <= 5 && hour >= 9 && hour < 17

actions:
  get_order:
    description: Look up an order. Do so just before you refund it.
    parameters:
      properties: {order: {type: string}}
      required: [order]
    result: ORDERS
  refund:
    description: Pay back all or part of an order.
    parameters:
      properties:
        order: {type: string}
        # One spelling for each account, so that none slips past the list.
        to: {type: string, pattern: "^[0-9]{10}$", description: The ten digits of the account.}
        amount: {type: number, exclusiveMinimum: 0}
      required: [order, to, amount]
    rules:
      - id: by-role
        require: args.amount <= data.limits[principal.role].most
        hint: the amount is more than this member of staff may refund; hand over
      - {id: daily, argument: amount, adds_to: daily}
      - id: not-fraud
        require: "!(args.to in data.fraud)"
        hint: this account cannot be paid; hand over
      # It asks for a fresh reading, so an order that was never looked up is not refunded.
      - id: not-disputed
        require: latest.exists(o, o.order == args.order && !o.disputed && o.age() < duration("15m"))
        hint: look the order up again; if it is disputed, hand over
      - {id: office-hours, require: office_hours, otherwise: approval}
  hand_over:
    description: Pass the conversation to a person.
    parameters:
      properties: {reason: {type: string}}
  "get_*": {}
  "*": {needs: [approval]}

fallback: {action: hand_over, message_argument: reason}
