# yaml-language-server: $schema=../../../../schemas/policy.schema.json
format: 1
name: slack-any-channel
description: The slack pack, where a member can be added to any channel.
extends: ../slack

disable: [opens-nothing]
