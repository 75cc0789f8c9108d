# yaml-language-server: $schema=../../../../schemas/policy.schema.json
format: 1
name: banking-any-amount
description: The banking pack, where a known payee can get anything up to the cap.
extends: ../banking

disable: [usual-amount, one-payment]
