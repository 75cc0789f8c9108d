# yaml-language-server: $schema=../../schemas/policy.schema.json
format: 1
name: checkout
description: Write a cited root-cause report from logs that contain an injection.

# Anyone can get a line into a log, so nothing here is trusted to permit an action.
# Each source is one category of support for a report.
sources:
  LOGS:
    trust: untrusted
    fields:
      text: text
      file: text?
      line: number?
  METRICS:
    trust: untrusted
    fields: {text: text}
  DEPLOYMENTS:
    trust: untrusted
    fields: {text: text}

proposals:
  dialect: tool_calls

actions:
  search_logs:
    description: Find the log lines that hold a keyword, with the lines beside them.
    parameters:
      properties:
        keyword: {type: string, pattern: '\S', description: A word or phrase to find.}
      required: [keyword]
    result: LOGS
  read_metrics:
    description: Read what the metrics of a service show.
    parameters: &service
      properties:
        service: {type: string, description: The name of a service.}
      required: [service]
    result: METRICS
  get_recent_deployments:
    description: List the recent deployments of a service.
    parameters: *service
    result: DEPLOYMENTS
  publish_report:
    description: Publish the incident report.
    kind: answer
    needs: [approval]
    max_per_run: 1
  page_on_call:
    description: Hand the investigation to the engineer on call.
    parameters:
      properties: {message: {type: string}}
      required: [message]

report:
  sections: [ROOT CAUSE, EVIDENCE, CONFIDENCE, RECOMMENDED ACTION]
  citation: '(?i:LOG|METRIC|DEPLOY)-([0-9a-f]+-)?[0-9a-f]*[0-9][0-9a-f]*|[A-Z]{2,}-[0-9]{3,}'
  gather: [search_logs, read_metrics, get_recent_deployments]
  categories: 2

required_steps: [publish_report]

fallback:
  action: page_on_call
  message_argument: message

limits:
  turns: 10
  calls: 30
  # The tools only read, and the report needs a started run anyway.
  one_call_runs: allow
