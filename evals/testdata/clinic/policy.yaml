# One of each control on where data goes.
format: 1
name: clinic
redact: [card, iban, credential, {id: badge, pattern: 'EMP-\d{6}'}]
screen: {flagged: lines}

sources:
  CHARTS:
    trust: trusted
    fields: {patient: string, ward: string, age: number, remarks: text}
    labels: [medical, {name: minor, when: event.age < 18}]

actions:
  read_chart:
    result: CHARTS
    result_rules:
      - {id: sealed, when: 'result.ward == "psychiatry"', withhold: true}
  read_file:
    parameters: {properties: {path: {type: string}}, required: [path]}
    labels:
      - {name: private, when: 'args.path.inFolder("/hr") || args.path.inFolder("/legal")'}
    result_rules:
      - {id: has-card, when: 'result.holds("card")', label: cardholder}
      - {id: has-key, when: 'result.holds("credential")', label: keys, withhold: true}
  read_payroll: {labels: [private]}
  fetch:
    parameters: {properties: {url: {type: string}}, required: [url]}
    rules:
      - {id: stays-in, require: '!("private" in labels) && !("medical" in labels)'}
      - {id: cards, require: '!("cardholder" in labels)', otherwise: approval}
      - {id: no-iban, require: '!args.url.holds("iban")'}
  pay:
    parameters:
      properties: {to: {type: string, pattern: '^[A-Z]{2}\d{20}$'}, amount: {type: number}}
      required: [to, amount]
    rules:
      - {id: named, argument: to, from: [task]}
      - {id: cap, require: args.amount <= 100}
  page: {}

fallback: {action: page}
