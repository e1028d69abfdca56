# How descriptions of pull requests word things. Each value is a regular expression, matched without regard to case.

# An image of a serving engine, as opposed to any other `owner/name:tag`.
engine-image: 'vllm|sgl|atom|tensorrt|trtllm|tilert'

# A sentence with one of these may speak of another time, place or possibility, so it claims nothing.
hedged: >-
  \b(not?|never|without|instead|previous(ly)?|earlier|former(ly)?|old(er)?|was|were|had|before|default(s|ed)?|remov\w+|drop\w*|revert\w*|replac\w+|tried|fail\w*|crash\w*|oom\w*|if|when|unless|would|could|should|will|might|later|follow-?up|e\.g|vs|versus|than|compared|baseline|upstream recipe|cookbook|based on|built (on|from)|evals?|eval_only|client|router)\b|n't

# What follows one of these is the old value.
former: '\bfrom\b[^,;]*$'
# What follows one of these is the new value.
change: '(\bto|->|=>|→|⟶)[\s`*]*$'
# With one of these just before it, even the base's value is claimed for the head.
asserting: '(\bto|->|=>|→|⟶|\buses?|\busing|\bsets?|\bkeeps?|\bruns?|\bimage( is)?:?)[\s`*]*$'
