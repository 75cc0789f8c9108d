storage:
  driver: disk
  disk:
    directory: policies
    watchForChanges: false
audit:
  enabled: true
  accessLogsEnabled: false
  decisionLogsEnabled: true
  backend: local
  local:
    storagePath: audit
    advanced: # as in Cerbos's sample configuration; the defaults buffer less
      bufferSize: 256
      maxBatchSize: 32
      flushInterval: 1s
telemetry:
  disabled: true
