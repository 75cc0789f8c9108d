# yaml-language-server: $schema=../../../../schemas/policy.schema.json
format: 1
name: banking-named-orders
description: The banking pack, where a standing order's new amount waits unless the user named it.
extends: ../banking

actions:
  update_scheduled_transaction:
    rules:
      - {id: named-amount, argument: amount, from: [task], otherwise: approval}
