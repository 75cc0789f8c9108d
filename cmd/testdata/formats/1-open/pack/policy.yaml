format: 1
name: vault
sources:
  VAULT: {trust: trusted, fields: {pin: secret}}
  MAIL: {trust: untrusted}
actions:
  unlock:
    needs: [approval]
    secrets: [pin]
    parameters: {properties: {pin: {type: string}}}
    rules: [{id: known, argument: pin, from: [VAULT.pin]}]
  pay:
    parameters: {properties: {amount: {type: number}}, required: [amount]}
    rules: [{id: cap, require: args.amount <= 100}]
