version: v2
plugins:
  - local: [go, tool, protoc-gen-go]
    out: server/internal/ledger/stored
    opt: paths=source_relative
inputs:
  - directory: server/internal/ledger/stored
