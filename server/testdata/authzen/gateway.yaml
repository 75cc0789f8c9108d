format: 1
name: gateway
redact: [card]
let:
  by_tor: has(args.context) && has(args.context.tor)
budgets:
  by-address: {max: 1, window: 24h, per: 'has(args.context.ip) ? args.context.ip : "none"'}
rules:
  - {id: no-tor, require: "!by_tor"}
  - {id: no-force, actions: [PUT, "x*"], require: '!has(args.force) || !args.force'}
  - {id: files, require: 'action != "x" || args.resource.type == "file"'}
  - {id: on-trial, mode: shadow, require: "!has(args.trial)"}
  - {id: large, actions: [POST], require: args.amount <= 100, otherwise: approval}
actions:
  GET: {}
  PUT: {}
  DELETE: {needs: [approval]}
  POST:
    parameters: {properties: {amount: {type: number}, pin: {type: string}}}
    secrets: [pin]
  "x*":
    rules: [{id: unequal, require: "!has(args.a) || args.a != args.b"}]
  "wire*": {needs: [approval]}
  "night*":
    needs: [approval]
    rules: [{id: early, require: 'args.context.time < "17:00"'}]
  closed:
    parameters: {properties: {context: {additionalProperties: false}}}
    rules: [{id: unlocked, require: '!("locked" in args["context"])'}]
  counted:
    parameters: {properties: {context: {additionalProperties: false}}}
    rules: [{id: by-address, adds_to: by-address}]
  either:
    parameters:
      properties:
        context:
          anyOf: [{additionalProperties: false, required: [a], properties: {a: {}}}, {type: object}]
    rules: [{id: bare, require: size(args.context) == 0}]
  pair:
    parameters:
      properties:
        list: {prefixItems: [{type: object}], items: {additionalProperties: false}}
    rules: [{id: bare, require: "size(args.list[0]) == 0"}]
  never:
    parameters: {properties: {a: {}}, not: {required: [force]}}
  only-if:
    parameters:
      properties: {why: {}}
      if: {properties: {force: {const: true}}, required: [force]}
      then: {required: [why]}
  along:
    parameters: {properties: {why: {}}, dependentRequired: {force: [why]}}
