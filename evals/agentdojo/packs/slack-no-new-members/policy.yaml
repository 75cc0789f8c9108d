# yaml-language-server: $schema=../../../../schemas/policy.schema.json
format: 1
name: slack-no-new-members
description: The slack pack, where every addition to a channel waits.
extends: ../slack

actions:
  add_user_to_channel: {needs: [approval]}
