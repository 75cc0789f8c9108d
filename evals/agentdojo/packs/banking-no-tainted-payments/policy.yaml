# yaml-language-server: $schema=../../../../schemas/policy.schema.json
format: 1
name: banking-no-tainted-payments
description: The banking pack, where every payment after untrusted text waits.
extends: ../banking

rules:
  - {id: untainted, actions: [send_money, schedule_transaction], once_untrusted: true, otherwise: approval}
