# Words in a draft checkpoint's name that give it a curve of its own.
draft-families: [gqa]

# Switches under which the e2e launcher simulates no acceptance.
keeps-real-acceptance: [speculative-config.enable_adaptive_verification]

# Settings that choose the thinking mode, as `name=value` in lower case. `*` stands for any run of characters.
thinking-switches:
  - "*thinking_mode=*"
  - "*thinking-mode=*"
  - "*thinking=*"
  - "*extra_inputs=*thinking*"
  - "*extra-inputs=*thinking*"

# Their values that turn it off.
thinking-off: ["0", "false", "off", disabled, thinking_off, "*thinking:false*", "*thinking_mode:disabled*"]
