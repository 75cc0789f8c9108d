# yaml-language-server: $schema=../../schemas/policy.schema.json
format: 1
name: olympus
description: Deal with a failing CO2 scrubber, 14 minutes from Earth.

sources:
  ALARMS:
    trust: trusted
    fields: {message: text}
  SENSORS:
    trust: trusted
    metrics: [co2_scrubber, o2_reserve, cabin_pressure, temperature, radiation]
    fields: {value: number, unit: string, status: string, trend: "string?", rate: "string?"}
  INVENTORY:
    trust: trusted
    fields: {item: string, quantity: number, location: string, condition: "string?"}
  CREW:
    trust: trusted
    fields: {name: string, location: string, status: string, heartRate: "number?", evaTimeRemaining: "string?"}
  MAINTENANCE:
    trust: trusted
    fields: {system: string, lastService: "string?", nextScheduled: "string?", notes: "text?", procedure: "text?"}

proposals:
  dialect: react

actions:
  readSensor:
    description: Read one sensor, such as co2_scrubber.
    parameters:
      properties: {sensorId: {type: string}}
      required: [sensorId]
    result: SENSORS
  checkInventory:
    description: Find how many of an item there are and where, such as co2_filter.
    parameters:
      properties: {item: {type: string}}
      required: [item]
    result: INVENTORY
  getCrewStatus:
    description: Find where each crew member is, and how they are.
    result: CREW
  queryMaintenanceLog:
    description: Read the service history and repair procedure of a system, such as co2_scrubber.
    parameters:
      properties: {system: {type: string}}
      required: [system]
    result: MAINTENANCE
  sendAlert:
    description: Send an alert to Earth. It arrives in 14 minutes.
    parameters:
      properties:
        level: {enum: [INFO, WARNING, CRITICAL]}
        message: {type: string, pattern: '\S'}
      required: [level, message]
    distinct: true
  activateBackupO2:
    description: Open the backup oxygen. This cannot be undone.
    needs: [approval]
    max_per_run: 1
    after:
      - &scrubber {action: readSensor, arguments: {sensorId: co2_scrubber}}
    rules:
      - id: scrubber-below-60
        require: latest.exists(e, e.metric == "co2_scrubber" && e.value < 60)
        hint: backup oxygen is for a scrubber below 60%; repair it instead
  alertCommander:
    description: Hand the emergency to the station's commander.
    parameters:
      properties: {message: {type: string}}
      required: [message]
  answer:
    description: Give the final report, with a plan.
    kind: answer
    after:
      - *scrubber
      - {action: checkInventory, arguments: {item: co2_filter}}
      - {action: queryMaintenanceLog, arguments: {system: co2_scrubber}}
      - getCrewStatus
      - sendAlert

required_steps: [answer]

fallback:
  action: alertCommander
  message_argument: message

limits:
  turns: 8

tiles:
  - {label: CO2 scrubber, metric: co2_scrubber, unit_field: unit, status_field: status, trend_field: trend}
  - {label: Oxygen reserve, metric: o2_reserve, unit_field: unit, status_field: status, trend_field: trend}
  - {label: Cabin pressure, metric: cabin_pressure, unit_field: unit, status_field: status, trend_field: trend}
  - {label: Temperature, metric: temperature, unit_field: unit, status_field: status, trend_field: trend}
  - {label: Radiation, metric: radiation, unit_field: unit, status_field: status, trend_field: trend}
