# The TileRT settings that InferenceX uses. docs/settings.md explains the format. The classes are model-labelled.

switches: [enable-*, disable-*, trust-remote-code]
model-is-profile: true
aliases:
  model-path: model
  max-seq-len: max-model-len

speculation:
  method: [with-mtp]
  length: [num-mtp]
  pins: [{ setting: TILERT_SIMULATE_ACC_LEN, unit: length }]

settings:
  simulates-acceptance: [TILERT_SIMULATE_ACC_LEN]
  lowers-precision: [kv-cache-dtype]
  # Weights that were converted ahead of time may be any.
  unclear: [model-weights-dir]
  tuning: [
    ctrl-port, engine, host, http-port, max-model-len, model, num-mtp, port, served-model-name, transport,
    trust-remote-code, with-mtp, TILERT_MODEL_TYPE, TILERT_PARSER, TILERT_ROLE, TILERT_VERSION,
  ]
