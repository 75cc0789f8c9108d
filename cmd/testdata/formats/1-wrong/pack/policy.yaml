format: 1
name: pump
sources:
  VALVE: {trust: trusted, ids: digest, fields: {state: string}}
  OVEN: {trust: trusted, fields: {celsius: number}}
actions:
  read_valve: {result: VALVE}
  start_pump: {}
  bake:
    rules: [{id: cool, require: 'latest.exists(e, e.celsius < 80)'}]
  fetch:
    parameters: {properties: {url: {type: string}, to: {type: string, format: e-mail}}}
    rules: [{id: away, require: '!args.url.inDomain("*.example.com")'}]
  pay:
    needs: [approval]
    parameters: {properties: {to: {type: string}, amount: {type: number}}, required: [to, amount]}
    rules: [{id: cap, argument: amount, adds_to: spent, otherwise: approval}]
  page:
    rules: [{id: named, require: 'target != ""'}]
fallback: {action: page}
limits: {sums: {spent: 1000}, calls: 20}
runbooks:
  - {id: RB-1, when: 'latest.exists(e, e.state == "closed")', prohibited_actions: [start_pump]}
