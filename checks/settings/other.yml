# Any other engine, such as TileRT. docs/settings.md explains the keys. The classes are model-labelled.

switches: [enable-*, disable-*, trust-remote-code]
aliases:
  model-path: model

speculation:
  method: [speculative-algorithm, with-mtp]
  draft: [speculative-draft-model-path]
  length: [speculative-num-steps, num-mtp]
  pins:
    - { setting: synthetic-acceptance-length, unit: length }
    - { setting: TILERT_SIMULATE_ACC_LEN, unit: length }

settings:
  simulates-acceptance: [synthetic-acceptance-length, TILERT_SIMULATE_ACC_LEN]
  tuning: [
    host, model, num-mtp, port, served-model-name, speculative-algorithm, speculative-draft-model-path,
    speculative-num-steps, trust-remote-code, with-mtp,
  ]
