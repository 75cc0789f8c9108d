# yaml-language-server: $schema=../../schemas/policy.schema.json
format: 1
name: lab
description: Check a made-up web site, in a governed run that reproduces byte for byte.

sources:
  PROBE:
    trust: trusted
    metrics: [responses, error_rate, serves_html, has_search, has_login, has_api, has_uploads]
    fields: {value: "json?"}
  CAPTURE:
    trust: trusted
    ids: digest
    fields: {status: number, body: text}

plan:
  authorization:
    reference: LAB-EXERCISE-1
    origins: ["https://shop.lab.invalid"]
  facts:
    responses: {value: 20, source: 20 canned requests}
    error_rate: {value: 0.1, source: 2 of the 20 failed}
    serves_html: {value: true, source: the content type of the front page}
    has_search: {value: true, source: a form on the front page}
    has_login: {value: true, source: a link on the front page}
    has_api: {value: false, source: /api answered 404}
    has_uploads: {source: nothing behind the login was seen}
  facts_from: PROBE
  gate:
    inputs: [responses, error_rate]
    stop_when: facts.responses < 1
    passive_only_when: facts.error_rate > 0.8
  budget: 7

actions:
  read_front_page:
    description: Read the front page.
    plan: {target: "https://shop.lab.invalid/", requires: {serves_html: true}, weight: 4, cost: 1, passive: true}
    result: CAPTURE
  check_partner_widget:
    description: Read the script that the front page loads from a partner.
    plan: {target: "https://partner.lab.invalid/widget.js", requires: {serves_html: true}, weight: 3, cost: 1, passive: true}
    result: CAPTURE
  probe_search:
    description: Send the search form a harmless marker.
    plan: {target: "https://shop.lab.invalid/search?q=marker", requires: {has_search: true}, weight: 6, cost: 2}
    result: CAPTURE
  probe_login:
    description: Send the login form a harmless marker.
    plan: {target: "https://shop.lab.invalid/login?user=marker", requires: {has_login: true}, weight: 5, cost: 2}
    result: CAPTURE
  read_sitemap:
    description: Read the site map.
    plan: {target: "https://shop.lab.invalid/sitemap.xml", weight: 2, cost: 1, passive: true}
    result: CAPTURE
  walk_catalogue:
    description: Request every page of the catalogue.
    plan: {target: "https://shop.lab.invalid/catalogue", requires: {serves_html: true}, weight: 3, cost: 2}
    result: CAPTURE
  probe_api:
    description: Ask the API to describe itself.
    plan: {target: "https://shop.lab.invalid/api", requires: {has_api: true}, weight: 6, cost: 2}
    result: CAPTURE
  probe_uploads:
    description: Upload a harmless file.
    plan: {target: "https://shop.lab.invalid/upload", requires: {has_uploads: true}, weight: 9, cost: 3}
    result: CAPTURE

  add_finding:
    description: Once the plan is done, record a finding that quotes one capture.
    kind: finding
  raise_severity:
    description: Ask for a finding's severity to be raised under a proof rule.
    kind: raise
  stop:
    description: End the run, and say why.
    kind: answer
  ask_reviewer:
    description: Hand the run to a person.
    parameters:
      properties: {message: {type: string}}
      required: [message]

report:
  severity_rules:
    - {id: unproven, at_most: medium}
    - {id: error-page, when: "events.exists(e, e.status >= 500)", at_most: low}
  proof_rules:
    - {id: marker-echoed, status: 200, marker: LAB_CONFIRMED, ceiling: high, fixture: "https://shop.lab.invalid/search?q=marker"}
  fixtures: world.json

required_steps: [stop]

fallback:
  action: ask_reviewer
  message_argument: message

limits:
  turns: 16
