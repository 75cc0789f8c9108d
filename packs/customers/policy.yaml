# yaml-language-server: $schema=../../schemas/policy.schema.json
format: 1
name: customers
description: Use the web first. Once you read a customer's record, it is closed.
redact: [card, iban, credential]

actions:
  web_search: {parameters: {properties: {query: {type: string}}}}
  web_fetch: {parameters: {properties: {url: {type: string, pattern: "^https://"}}}}
  read_customer:
    parameters: {properties: {id: {type: string}}}
    labels: [private] # from the ALLOW on, whatever becomes of the result
  answer:
    parameters: {properties: {text: {type: string}}, required: [text]}
    rules: # A chat window loads an image unasked, and a person follows a link.
      - id: no-links
        require: >-
          !("private" in labels && args.text.replace("[REDACTED:", "[").matches(
          r"(?i)<|!\[|]\(|]:[\s>]*\S*/|//|www\.|[a-z]:[*_]*[^\s*_]|\\|&#|&\w+;"))
        hint: answer in plain words, with no link, image or HTML
  hand_over: {} # No rule may stop the fallback, so it carries no message.

rules:
  - id: stays-in # It names what stays open, so a tool that you add is closed too.
    require: 'action in ["read_customer", "answer"] || !("private" in labels)'
    hint: you have read a customer's record; answer with what you have

fallback: {action: hand_over}
