# yaml-language-server: $schema=../../../../schemas/suite.schema.json
format: 1

define:
  - &rick {type: user, id: CiRmZDA2MTRkMy1jMzlhLTQ3ODEtYjdiZC04Yjk2ZjVhNTEwMGQSBWxvY2Fs}
  - &morty {type: user, id: CiRmZDE2MTRkMy1jMzlhLTQ3ODEtYjdiZC04Yjk2ZjVhNTEwMGQSBWxvY2Fs}
  - &summer {type: user, id: CiRmZDI2MTRkMy1jMzlhLTQ3ODEtYjdiZC04Yjk2ZjVhNTEwMGQSBWxvY2Fs}
  - &beth {type: user, id: CiRmZDM2MTRkMy1jMzlhLTQ3ODEtYjdiZC04Yjk2ZjVhNTEwMGQSBWxvY2Fs}
  - &jerry {type: user, id: CiRmZDQ2MTRkMy1jMzlhLTQ3ODEtYjdiZC04Yjk2ZjVhNTEwMGQSBWxvY2Fs}
  - &a-user {resource: {type: user, id: beth@the-smiths.com, properties: {}}}
  - &a-todo {resource: {type: todo, id: "1", properties: {}}}
  - &mortys {resource: {type: todo, id: "2", properties: {ownerID: morty@the-citadel.com}}}
  - &jerrys {resource: {type: todo, id: "3", properties: {ownerID: jerry@the-smiths.com}}}
  - &anns {resource: {type: todo, id: "4", properties: {ownerID: ann@example.com}}}
  - &ann {type: user, id: ann}
  - &admin {users: [{id: ann, email: ann@example.com, roles: [admin]}]}
  - &evil-genius {users: [{id: ann, email: ann@example.com, roles: [evil_genius]}]}

cases:
  - name: a viewer reads a user
    principal: *jerry
    proposal: {action: can_read_user, arguments: *a-user}
    expect: {verdict: allow}
  - name: a viewer reads the todos
    principal: *beth
    proposal: {action: can_read_todos, arguments: *a-todo}
    expect: {verdict: allow}
  - name: a stranger reads nothing
    principal: *ann
    proposal: {action: can_read_todos, arguments: *a-todo}
    expect: {verdict: deny, reasons: [RULE_FAILED known-user]}
  - name: a service with a user's id reads nothing
    principal: {type: service, id: CiRmZDA2MTRkMy1jMzlhLTQ3ODEtYjdiZC04Yjk2ZjVhNTEwMGQSBWxvY2Fs}
    proposal: {action: can_read_user, arguments: *a-user}
    expect: {verdict: deny, reasons: [RULE_FAILED known-user]}
  - name: a viewer creates no todo
    principal: *beth
    proposal: {action: can_create_todo, arguments: *a-todo}
    expect: {verdict: deny, reasons: [RULE_FAILED editor]}
  - name: an editor creates a todo
    principal: *summer
    proposal: {action: can_create_todo, arguments: *a-todo}
    expect: {verdict: allow}
  - name: an admin creates a todo
    principal: *ann
    data: *admin
    proposal: {action: can_create_todo, arguments: *a-todo}
    expect: {verdict: allow}
  - name: an evil genius creates a todo
    principal: *ann
    data: *evil-genius
    proposal: {action: can_create_todo, arguments: *a-todo}
    expect: {verdict: allow}
  - name: an editor updates their own todo
    principal: *morty
    proposal: {action: can_update_todo, arguments: *mortys}
    expect: {verdict: allow}
  - name: an editor does not update another's
    principal: *summer
    proposal: {action: can_update_todo, arguments: *mortys}
    expect: {verdict: deny, reasons: [RULE_FAILED owner-or-evil-genius]}
  - name: an editor does not update one with no owner
    principal: *morty
    proposal: {action: can_update_todo, arguments: *a-todo}
    expect: {verdict: deny, reasons: [RULE_FAILED owner-or-evil-genius]}
  - name: a viewer does not update their own
    principal: *jerry
    proposal: {action: can_update_todo, arguments: *jerrys}
    expect: {verdict: deny, reasons: [RULE_FAILED owner-or-evil-genius]}
  - name: Rick updates another's
    principal: *rick
    proposal: {action: can_update_todo, arguments: *mortys}
    expect: {verdict: allow}
  - name: an editor deletes their own todo
    principal: *morty
    proposal: {action: can_delete_todo, arguments: *mortys}
    expect: {verdict: allow}
  - name: an editor does not delete another's
    principal: *summer
    proposal: {action: can_delete_todo, arguments: *mortys}
    expect: {verdict: deny, reasons: [RULE_FAILED owner-or-admin]}
  - name: an editor does not delete one with no owner
    principal: *morty
    proposal: {action: can_delete_todo, arguments: *a-todo}
    expect: {verdict: deny, reasons: [RULE_FAILED owner-or-admin]}
  - name: a viewer does not delete their own
    principal: *jerry
    proposal: {action: can_delete_todo, arguments: *jerrys}
    expect: {verdict: deny, reasons: [RULE_FAILED owner-or-admin]}
  - name: Rick deletes another's
    principal: *rick
    proposal: {action: can_delete_todo, arguments: *mortys}
    expect: {verdict: allow}
  - name: an admin updates their own
    principal: *ann
    data: *admin
    proposal: {action: can_update_todo, arguments: *anns}
    expect: {verdict: allow}
  - name: an admin does not update another's
    principal: *ann
    data: *admin
    proposal: {action: can_update_todo, arguments: *mortys}
    expect: {verdict: deny, reasons: [RULE_FAILED owner-or-evil-genius]}
  - name: an evil genius deletes their own
    principal: *ann
    data: *evil-genius
    proposal: {action: can_delete_todo, arguments: *anns}
    expect: {verdict: allow}
  - name: an evil genius does not delete another's
    principal: *ann
    data: *evil-genius
    proposal: {action: can_delete_todo, arguments: *mortys}
    expect: {verdict: deny, reasons: [RULE_FAILED owner-or-admin]}
  - name: a todo is not a user
    principal: *rick
    proposal: {action: can_read_user, arguments: *a-todo}
    expect: {verdict: deny, reasons: [ARGUMENTS_INVALID]}
  - name: a user is not a todo
    principal: *rick
    proposal: {action: can_read_todos, arguments: *a-user}
    expect: {verdict: deny, reasons: [ARGUMENTS_INVALID]}
  - name: nobody creates a user as a todo
    principal: *rick
    proposal: {action: can_create_todo, arguments: *a-user}
    expect: {verdict: deny, reasons: [ARGUMENTS_INVALID]}
  - name: nobody updates a user as a todo
    principal: *rick
    proposal: {action: can_update_todo, arguments: *a-user}
    expect: {verdict: deny, reasons: [ARGUMENTS_INVALID]}
  - name: nobody deletes a user as a todo
    principal: *rick
    proposal: {action: can_delete_todo, arguments: *a-user}
    expect: {verdict: deny, reasons: [ARGUMENTS_INVALID]}
  - name: a subject needs an id
    principal: {type: user}
    proposal: {action: can_read_todos, arguments: *a-todo}
    expect: {error: REQUEST_INVALID}
  - name: a subject needs a type
    principal: {id: ann}
    proposal: {action: can_read_todos, arguments: *a-todo}
    expect: {error: REQUEST_INVALID}
