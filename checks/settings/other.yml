# An engine that names.yml does not list, and the flags of clients and tools. docs/settings.md explains the format.

switches: [enable-*, disable-*, trust-remote-code]
aliases:
  model-path: model

speculation:
  method: [speculative-algorithm]
  draft: [speculative-draft-model-path]
  length: [speculative-num-steps]

settings:
  tuning: [
    host, model, port, served-model-name, speculative-algorithm, speculative-draft-model-path, speculative-num-steps,
    trust-remote-code,
  ]
