# yaml-language-server: $schema=schemas/policy.schema.json
format: 1
name: ops
description: Restart a failing service, with a person's approval.

# Who may supply evidence. Any other source is rejected, and any other field dropped.
sources:
  MONITOR:
    trust: trusted
    metrics: [error_percent]
    fields:
      value: number
      message: text? # Free text is screened, and no condition can read it. ? means optional.

proposals:
  target: module # The agent may act only on the service that the incident names.

# What the agent may propose. Anything else is denied.
actions:
  restart:
    description: Restart the service.
    needs: [runbook, approval]
    max_per_run: 1
  page_on_call:
    description: Page the engineer on call.

# A runbook permits its actions only while its condition holds on trusted evidence.
runbooks:
  - id: RB-ERRORS
    title: Too many requests fail
    keywords: [error, failing]
    when: latest.exists(e, e.metric == "error_percent" && e.value > 5)
    allowed_actions: [restart]
    required_actions: [restart]

# What the server issues when a run ends with a required step undone.
fallback:
  action: page_on_call
