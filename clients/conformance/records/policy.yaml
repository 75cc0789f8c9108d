format: 1
name: records
description: Labels, result rules, marks and redaction, as every client must pass them on.

redact: [card, iban]
screen: {flagged: mark}

sources:
  STAFF:
    trust: trusted
    fields: {name: string}
    labels: [staff]
  WEB:
    trust: untrusted
    ids: digest
    payload: {events: pages}
    fields: {title: text}
    labels: [web]

actions:
  read:
    labels: [private]
    result_rules:
      - {id: has-card, when: 'result.holds("card")', label: cardholder}
      - {id: bank, when: 'result.holds("iban")', withhold: true, hint: ask for less}
  list_staff:
    result: STAFF
    result_rules:
      - {id: bank, when: 'result.holds("iban")', withhold: true, hint: ask for less}
  open:
    parameters: {properties: {path: {type: string}}}
    labels: [{name: hr, when: 'args.path.inFolder("/srv/hr")'}]
  charge:
    parameters: {properties: {card: {type: string}}}
    needs: [approval]
  post:
    rules: [{id: stays-in, require: '!("private" in labels)'}]
  page:
    parameters: {properties: {text: {type: string}}}

fallback: {action: page, message_argument: text}
