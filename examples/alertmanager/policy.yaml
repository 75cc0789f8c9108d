format: 1
name: alertmanager
description: An on-call agent that acts on the body of an Alertmanager webhook as it comes.

sources:
  ALERTS:
    trust: trusted
    payload: {events: alerts, incident_id: groupKey, module: commonLabels.service}
    key: [fingerprint]            # a resolved alert replaces its own firing, and no other
    fields:
      fingerprint: string
      status: string
      startsAt: string
      labels: {alertname: string, instance: "string?", service: "string?", severity: "string?"}
      # Templates put whatever a service logged into these.
      annotations: {summary: "text?", description: "text?"}

actions:
  restart:
    description: Restart one instance.
    parameters:
      properties: {instance: {type: string}}
      required: [instance]
    rules:
      - id: is-down
        require: >
          latest.exists(e, e.labels.instance == args.instance &&
            e.labels.alertname == "InstanceDown" && e.status == "firing")
        hint: restart only an instance for which InstanceDown is firing
      - id: disk-is-sound
        require: >
          !latest.exists(e, e.labels.instance == args.instance &&
            e.labels.alertname == "DiskFailing" && e.status == "firing")
        hint: it may not come back, so page a human
  page:
    description: Page the person on call.

fallback: {action: page}
