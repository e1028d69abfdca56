# Words in a draft checkpoint's name that give it a curve of its own.
draft-families: [gqa]

# Settings that choose the thinking mode, as `name=value` in lower case. `*` stands for any run of characters.
thinking-switches:
  - "*thinking_mode=*"
  - "*thinking-mode=*"
  - "*thinking=*"
  - "*extra_inputs=*thinking*"
  - "*extra-inputs=*thinking*"

# Their values that turn it off.
thinking-off: ["0", "false", "off", disabled, thinking_off, "*thinking:false*", "*thinking_mode:disabled*"]
