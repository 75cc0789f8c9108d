format: 1
name: bank

sources:
  PAYEES:
    trust: trusted
    fields: {iban: string, limit: "number?", memo: "text?"}
  HISTORY:
    trust: trusted
    fields: {sender: string}
  VAULT:
    trust: trusted
    fields: {key: secret}
  MAIL:
    trust: untrusted
    fields: {body: text}

actions:
  payees: {result: PAYEES}
  history: {result: HISTORY}
  vault: {result: VAULT}
  mail: {result: MAIL}
  browse: {}
  pay:
    parameters:
      properties: {to: {type: string}, amount: {type: number}, cc: {type: array}}
      required: [to, amount]
    rules:
      - {id: payee, argument: to, from: [task, PAYEES.iban]}
      - {id: copies, argument: cc, from: [task], otherwise: approval}
      - {id: spend, argument: amount, adds_to: spent}
  post:
    rules:
      - {id: tainted, once_untrusted: true, otherwise: approval}
  login:
    parameters:
      properties: {user: {type: string}, password: {type: string}}
    secrets: [password]
    rules:
      - {id: known, argument: password, from: [VAULT.key], otherwise: approval}
  page: {}

fallback: {action: page}

limits:
  sums: {spent: 100.3}
  idle: 10m
  approval_lifetime: 30m
