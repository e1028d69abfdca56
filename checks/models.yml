# How MODELS.md words things. Each value is a regular expression, matched without regard to case.

agentic: '\b(agentic([ -]coding)?|agentx)\b'
video: '\b((text|image)-to-)?video([ -]generation)?\b'
# Groups: thousands of input and of output tokens.
lengths: '\b((?:single-turn|fixed[ -]seq\w*)\s+)?(?<isl>\d+)k/?(?<osl>\d+)k\b'
fixed-length: '\b(single-turn|fixed[ -](seq(uence)?[ -])?len(gth)?)\b'
precision: '\b(bf16|(mx|nv)?fp\d+|int\d+)\b'
non-speculative: '\bnon-(mtp|eagle\d*|dspark|dflash\d*|spec[\w-]*)\b'
speculative-only: '\b(mtp|eagle\d*|dspark|dflash\d*|spec[\w-]*)[ -]only\b'
# In the active column, these say that the arm without speculation may still be submitted.
arm-allowed: 'may be disabled|remains? eligible|still runs?|only pending'

# How a cell opens when nothing is active, or when a scenario has ended.
nothing: '^\s*((none|n/a)\b|[—–-](\s|$))'
ended: '^\W*(fully )?(deprecated|retired|removed|discontinued)\b'
# A sentence that ends a scenario or a model.
ends: '\blast day\b|\b(retired|deprecated) (after|on|from|as of)\b'
ends-model: '\bfully retired after\b'
every-model: '\b(all|every) models?\b'
not-enacted: '\bnot (yet )?(been )?enacted\b|\bpostponed\b|\bon hold\b'
# Before a date, these make it the last day allowed. Any other date is the first day that is not.
inclusive: '\b(until|after|through|last day)\b'

# A remark in brackets that only tells history narrows nothing.
history: '\b(removed|retired|deprecated|since|until|after|never run|not required|see)\b'
# These narrow a statement in ways that are not read.
limiting: '\b(only|except|unless|excluding|limited|but|other than|g?[bh][1-9]00|mi\d{3}x|vllm|sglang|atom|trt\w*|disagg\w*|multi-?node)\b'
# Words that may surround a scenario or a precision without narrowing it.
filler: '\b(all|every|both|and|or|in|on|for|the|of|recipes?|configs?|scenarios?|precisions?|arms?|points?|models?|nvidia and amd|amd and nvidia|standalone|a/b|baselines?|removed|retired|deprecated|since|after|from)\b'
