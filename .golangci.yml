version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gochecksumtype
    - revive
    - rowserrcheck
    - unconvert
  settings:
    gochecksumtype:
      # A default would hide the next kind of event.
      default-signifies-exhaustive: false
    depguard:
      rules:
        # Imports point one way, and the core stays pure.
        policy:
          files: ["**/policy/*.go", "**/internal/condition/*.go", "**/internal/screen/*.go", "**/internal/echo/*.go", "!$test"]
          deny:
            - {pkg: os, desc: the core has no disk}
            - {pkg: net$, desc: the core has no network}
            - {pkg: net/http, desc: the core has no network}
            - {pkg: math/rand, desc: the core has no randomness}
            - {pkg: crypto/rand, desc: the core has no randomness}
            - {pkg: log, desc: the core has no logger}
            - {pkg: go.uber.org/zap, desc: the core has no logger}
        clients:
          files: ["**/orchestrator/*.go", "**/modelclient/*.go", "**/clients/go/*.go", "**/internal/mcpgate/*.go", "!$test"]
          deny:
            - {pkg: example.com/interlock/policy, desc: a client reaches policy only through gRPC}
            - {pkg: example.com/interlock/server, desc: a client reaches policy only through gRPC}
formatters:
  enable: [gofmt]
