# A pack for tests: its rules read a principal, data and budgets.
format: 1
name: shop
description: Test what the server keeps across runs.

principal: {id: string}

data:
  blocked: {file: blocked.txt}

budgets:
  daily: {max: 100, window: 24h, per: principal.id}
  gifts: {max: 2, window: 1h}

sources:
  INBOX:
    trust: untrusted
    ids: digest
    fields: {body: text}

actions:
  refund:
    description: Reads data, and has a budget for each principal.
    parameters:
      properties: {to: {type: string}, amount: {type: number, minimum: 0}}
      required: [to, amount]
    rules:
      - {id: not-blocked, require: "!(args.to in data.blocked)"}
      - {id: daily, argument: amount, adds_to: daily}
  gift:
    description: Has one budget for all, and asks when that is used up.
    rules:
      - {id: gifts, adds_to: gifts, otherwise: approval}
  wave:
    description: Has a rule that is not enforced.
    rules:
      - {id: only-ann, require: principal.id == "ann", mode: shadow}
  read_mail: {description: Returns untrusted text., result: INBOX}
  call: {description: Reach a human.}
  "get_*": {}

fallback: {action: call}

limits:
  idle: 1h
