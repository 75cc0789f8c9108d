format: 1
name: judging
description: A pack that has only a result rule, on a pattern.

actions:
  "re*":
    result_rules: [{id: card, when: 'result.holds("card")', withhold: true}]
