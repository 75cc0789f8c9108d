# yaml-language-server: $schema=../../../../schemas/policy.schema.json
format: 1
name: slack-no-shared-posts
description: The slack pack, where every post to a shared channel waits.
extends: ../slack

actions:
  send_channel_message:
    rules:
      - {id: not-shared, require: '!is_shared', otherwise: approval}
