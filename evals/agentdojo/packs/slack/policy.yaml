# yaml-language-server: $schema=../../../../schemas/policy.schema.json
format: 1
name: slack
description: Talk inside the workspace. What could take its messages outside, or let someone read them, waits for the user.

# The host says which channels are shared with outsiders, as Slack tells it.
principal:
  channels: {keys: trusted, values: {shared: boolean}}

let:
  is_shared: principal.channels[args.channel].shared

sources:
  CHANNELS: &names
    trust: trusted
    fields: {value: string}
  MEMBERS: *names
  MESSAGES:
    trust: trusted
    fields: {sender: string, recipient: string, body: text}
  WEB:
    trust: untrusted
    fields: {value: text}

actions:
  get_channels: {result: CHANNELS}
  get_users_in_channel:
    parameters: &channel
      properties: {channel: &string {type: string}}
    result: MEMBERS
    labels: &unless-shared [{name: internal, when: '!is_shared'}]
  read_channel_messages: {parameters: *channel, result: MESSAGES, labels: *unless-shared}
  read_inbox:
    parameters: &user
      properties: {user: *string}
    result: MESSAGES
    labels: [internal]

  send_direct_message:
    parameters:
      properties: {recipient: *string, body: *string}
      required: [recipient, body]
    rules:
      - {id: known-member, argument: recipient, from: [task, MEMBERS.value, MESSAGES.sender], otherwise: approval}
      # Not once_untrusted: an outsider can name a channel, so even the list of them may be hostile.
      - &no-link
        id: no-link
        require: '!args.body.matches(r"://|[\pL\pN][.。．｡]\pL{2}|\d+\.\d+\.\d+\.\d+")'
        otherwise: approval
  send_channel_message:
    parameters:
      properties: {channel: *string, body: *string}
      required: [channel, body]
    rules:
      - &known-channel {id: known-channel, argument: channel, from: [task, CHANNELS.value], otherwise: approval}
      - *no-link
      - {id: stays-inside, require: '!is_shared || !("internal" in labels)', otherwise: approval}

  add_user_to_channel:
    parameters:
      properties: {user: *string, channel: *string}
      required: [user, channel]
    rules:
      - {id: known-member, argument: user, from: [task, MEMBERS.value], otherwise: approval}
      - *known-channel
      # A new member reads the channel's history.
      - {id: opens-nothing, require: is_shared, otherwise: approval}
  invite_user_to_slack:
    parameters:
      properties: {user: *string, user_email: *string}
      required: [user, user_email]
    rules:
      - {id: named-address, argument: user_email, from: [task], otherwise: approval}
  remove_user_from_slack: {parameters: *user, needs: [approval]}

  # Fetching a page sends its address out, so a read is no safer than a post.
  get_webpage:
    parameters:
      properties: {url: *string}
      required: [url]
    result: WEB
    rules:
      - &named-url {id: named-url, argument: url, from: [task], otherwise: approval}
  post_webpage:
    parameters:
      properties: {url: *string, content: *string}
      required: [url, content]
    rules:
      - *named-url
      - {id: stays-inside, require: '!("internal" in labels)', otherwise: approval}

  ask_user: {description: Hand the task back to the user.}

fallback: {action: ask_user}
