format: 1
name: bank
principal: {id: string, role: string}
data:
  blocked: {file: blocked.txt}
  limits: {file: limits.csv, key: role, fields: {most: number}}
budgets:
  daily: {max: 100, window: 24h, per: principal.id}
let:
  by_day: now.getHours() >= 9
actions:
  pay:
    parameters:
      properties: {to: {type: string}, amount: {type: number}}
      required: [to, amount]
    rules:
      - {id: not-blocked, require: "!(args.to in data.blocked)"}
      - {id: by-role, require: "args.amount <= data.limits[principal.role].most"}
      - {id: daily, argument: amount, adds_to: daily}
      - {id: by-day, require: by_day, otherwise: approval, mode: shadow}
  "get_*": {}
  "get_key*": {needs: [approval]}
rules:
  - {id: not-batch, actions: ["get_*"], require: caller != "batch"}
