format: 1
name: bench
description: Tools to try the gateway on.

sources:
  ROWS:
    trust: trusted
    fields: {owner: string}

actions:
  echo:
    description: Say it back.
    parameters: &any
      properties: {result: {type: object}, n: {type: number}, owner: {type: string}}
    rules:
      - {id: small, require: '!has(args.n) || args.n < 10', hint: keep n under 10}
      - {id: known, argument: owner, from: [ROWS.owner]}
  look: {parameters: *any, mcp: {unscreened: [image]}}
  rows: {parameters: *any, result: ROWS}
  write:
    parameters: *any
    needs: [approval]
    rules: [{id: unread, require: size(events) == 0, otherwise: approval}]
  act:
    parameters:
      properties: {as: {type: string}}
  quick:
    parameters:
      properties: {path: {type: string}}
  absent: {}
