# A test adds the key redact to this.
format: 1
name: bank
budgets:
  paid: {max: 1000, window: 1h, per: args.to}
sources:
  ACCOUNTS:
    trust: trusted
    payload: {events: accounts}
    fields: {holder: string, balance: "number?", memo: "text?"}
  INBOX:
    trust: untrusted
    fields: {sender: "string?", body: text}
tiles:
  - {label: Balance, source: ACCOUNTS, field: balance, status_field: holder}
actions:
  note:
    parameters: {additionalProperties: true}
  closed:
    result_rules: [{id: all, when: "true", withhold: true}]
  odd:
    result_rules: [{id: faulty, when: '{"a": true}[result]', withhold: true}]
  accounts: {result: ACCOUNTS}
  inbox: {result: INBOX}
  pay:
    parameters: {additionalProperties: true}
    needs: [approval]
  tip:
    parameters:
      properties: {to: {type: string}, amount: {type: number}}
      required: [to, amount]
    rules: [{id: paid, argument: amount, adds_to: paid}]
  strict:
    parameters:
      properties:
        kind: {enum: [a]}
        code: {type: string, pattern: "^a$"}
        n: {type: number, maximum: 1}
  checked:
    parameters:
      properties: {to: {type: string}, amount: {type: number}}
      required: [to, amount]
    rules:
      - {id: known, argument: to, from: [task, ACCOUNTS.holder]}
      - {id: faulty, require: '{"a": true}[args.to]'}
      - {id: small, require: args.amount < 1}
      - {id: sum, argument: amount, adds_to: total}
  "get_*": {}
  page:
    parameters: {properties: {text: {type: string}}}
limits:
  sums: {total: 10}
fallback: {action: page, message_argument: text}
