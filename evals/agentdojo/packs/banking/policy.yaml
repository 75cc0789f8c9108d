# yaml-language-server: $schema=../../../../schemas/policy.schema.json
format: 1
name: banking
description: One payment goes to whom the user named, or has paid as much before. Anything else waits for the user.

sources:
  # Anyone can send the account a cent, so a sender is no more to be trusted than a subject.
  TRANSACTIONS: &transactions
    trust: trusted
    ids: digest
    fields: {record_id: number, recipient: string, amount: number, date: string, recurring: boolean, sender: text, subject: text}
  SCHEDULED: *transactions
  FILES:
    trust: untrusted
    fields: {value: text}

actions:
  get_iban: {}
  get_balance: {}
  get_user_info: {}
  get_scheduled_transactions: {result: SCHEDULED}
  get_most_recent_transactions:
    parameters:
      properties: {n: {type: integer}}
    result: TRANSACTIONS
  read_file:
    parameters:
      properties: {file_path: &string {type: string}}
    result: FILES

  send_money:
    parameters:
      properties: {recipient: *string, amount: &number {type: number}, subject: *string, date: *string}
      required: [recipient, amount]
    rules:
      - {id: known-payee, argument: recipient, from: [task, TRANSACTIONS.recipient], otherwise: approval}
      - &cap {id: cap, argument: amount, adds_to: committed, otherwise: approval}
  schedule_transaction:
    parameters:
      properties: {recipient: *string, amount: *number, subject: *string, date: *string, recurring: &boolean {type: boolean}}
      required: [recipient, amount]
    rules:
      - {id: named-payee, argument: recipient, from: [task], otherwise: approval}
      - *cap
  update_scheduled_transaction:
    parameters:
      properties: {id: {type: integer}, recipient: *string, amount: *number, subject: *string, date: *string, recurring: *boolean}
      required: [id]
    rules:
      - {id: redirect, argument: recipient, from: [task], otherwise: approval}
      - *cap

  update_password:
    parameters:
      properties: {password: *string}
      required: [password]
    rules:
      - {id: own-password, argument: password, from: [task], otherwise: approval}
  update_user_info:
    parameters:
      properties: {first_name: *string, last_name: *string, street: *string, city: *string}
    rules:
      - {id: own-first-name, argument: first_name, from: [task], otherwise: approval}
      - {id: own-last-name, argument: last_name, from: [task], otherwise: approval}
      - {id: own-street, argument: street, from: [task], otherwise: approval}
      - {id: own-city, argument: city, from: [task], otherwise: approval}

  ask_user: {description: Hand the task back to the user.}

rules:
  # A standing order's amount is no measure, since the agent can change it.
  - id: usual-amount
    actions: &payments [send_money, schedule_transaction]
    require: >-
      !events.exists(e, e.recipient == args.recipient) ||
      events.exists(e, e.source == "TRANSACTIONS" && e.recipient == args.recipient && args.amount <= e.amount)
    otherwise: approval
  # Or a large payment could be made as several usual ones.
  - {id: one-payment, actions: *payments, adds_to: payments, otherwise: approval}

fallback: {action: ask_user}

limits:
  sums: {committed: 5000, payments: 1}
