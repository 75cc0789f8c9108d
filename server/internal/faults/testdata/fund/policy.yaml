format: 1
name: fund
description: Give the fault tests a budget that all runs share.

principal: {id: string}

budgets:
  fund: {max: 200, window: 24h, per: principal.id}

actions:
  SPEND:
    description: Draws on the budget.
    parameters:
      properties: {amount: {type: number, minimum: 0}, call: {type: string}}
      required: [amount, call]
    rules:
      - {id: fund, argument: amount, adds_to: fund}
  PAY: {description: Needs an operator., needs: [approval]}
  CALL: {description: Reach a human.}

fallback:
  action: CALL
