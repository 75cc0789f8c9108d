format: 1
name: refunds
actions:
  fetch: {}
  refund:
    parameters:
      properties:
        amount: {type: number}
        to: {type: string}
      required: [amount, to]
    rules:
      - {id: cap, require: args.amount <= 1000, hint: refund at most 1000}
      - {id: small, require: args.amount <= 100, otherwise: approval}
  shred:
    needs: [approval]
    rules: [{id: after-reading, once_untrusted: true, otherwise: approval}]
  restart: {max_per_run: 3}
  page: {}
fallback: {action: page}
