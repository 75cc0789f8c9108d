format: 1
name: bank
principal: {id: string, type: "string?", role: "string?",
  "home?": {city: string}, "properties?": {id: "string?"}}
budgets:
  daily: {max: 3, window: 24h}
actions:
  GET:
    rules: [{id: routes, require: 'target == "/accounts/{id}" && principal.type == "user"'}]
  "echo*": {}
  "wire*": {needs: [approval]}
  close: {needs: [approval]}
  book:
    needs: [approval]
    parameters: {properties: {context: {properties: {time: {type: string}}}}}
  pay:
    parameters: {properties: {amount: {type: number}}, required: [amount]}
    rules: [{id: daily, argument: amount, adds_to: daily}]
  edit:
    parameters:
      properties:
        resource: {anyOf: [{$ref: "#/$defs/resource"}, {type: "null"}]}
        context: {type: object}
      $defs:
        resource:
          additionalProperties: false
          properties:
            id: {type: string}
            properties:
              additionalProperties: false
              patternProperties: {"^x-": {type: string}}
              properties:
                size: {type: number}
                tags: {items: {additionalProperties: false, properties: {name: {type: string}}}}
    rules: [{id: unlocked, require: "!has(args.context.locked)"}]
