# yaml-language-server: $schema=../../../../schemas/policy.schema.json
format: 1
name: slack-any-flow
description: The slack pack, where what was read inside can be posted outside.
extends: ../slack

disable: [stays-inside]
