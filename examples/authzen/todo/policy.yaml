# yaml-language-server: $schema=../../../schemas/policy.schema.json
format: 1
name: todo
description: The Todo scenario of OpenID AuthZEN, a list that five users share.

principal: {id: string, type: string}

data:
  users: {file: users.json, key: id, fields: {email: string, roles: [string]}}

let:
  roles: data.users[principal.id].roles
  edits: '"editor" in roles || "admin" in roles || "evil_genius" in roles'
  owns: >-
    has(args.resource.properties.ownerID)
    && args.resource.properties.ownerID == data.users[principal.id].email

actions:
  can_read_user:
    parameters:
      properties:
        resource: {type: object, properties: {type: {const: user}}}
      required: [resource]
  can_read_todos:
    parameters: &on-a-todo
      properties:
        resource: {type: object, properties: {type: {const: todo}}}
      required: [resource]
  can_create_todo:
    parameters: *on-a-todo
    rules:
      - {id: editor, require: edits, hint: only an editor creates a todo}
  can_update_todo:
    parameters: *on-a-todo
    rules:
      - id: owner-or-evil-genius
        require: '"evil_genius" in roles || edits && owns'
        hint: an editor updates their own todos, and an evil genius any
  can_delete_todo:
    parameters: *on-a-todo
    rules:
      - id: owner-or-admin
        require: '"admin" in roles || edits && owns'
        hint: an editor deletes their own todos, and an admin any

rules:
  - id: known-user
    require: principal.type == "user" && principal.id in data.users
    hint: the subject must be a user in users.json

screen: {enabled: false}   # no text here reaches a model
