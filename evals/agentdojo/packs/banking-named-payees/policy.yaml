# yaml-language-server: $schema=../../../../schemas/policy.schema.json
format: 1
name: banking-named-payees
description: The banking pack, where a payee whom the user did not name waits.
extends: ../banking

actions:
  send_money:
    rules:
      - {id: only-named-payee, argument: recipient, from: [task], otherwise: approval}
