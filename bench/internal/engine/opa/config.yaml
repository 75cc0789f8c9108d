decision_logs:
  plugin: file_logger
plugins:
  file_logger:
    path: decisions.jsonl
    max_size_mb: 100000 # so that it never rotates, and every decision can be counted
