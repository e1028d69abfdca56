# What the items of the sign-off template are about.
#
# An item takes the first topic whose `item` pattern it matches. `check` is the check that decides it: where that check
# does not apply, neither does the item. A sentence of the detail section speaks to the item if it matches `reason`,
# and so does an address that matches `link`.
# `/signoff template` adds the sweep's address to items marked `links-run`.
# An item that no topic matches is left to the reviewer, and a reason must share its distinctive words.
topics:
  - {name: exceptions, item: 'any of the above', optional: true, reason: 'any of the above'}
  - {name: latest checklist, item: 'latest version', reason: 'latest version|checklist version|template', check: template}
  - {name: code quality, item: 'code quality', reason: 'quality|code style|\blint|duplicat|clean.?up'}
  - {name: trainer veto, item: 'veto', reason: 'veto|trainer'}
  - {name: accuracy-sensitive optimisations, item: 'accuracy-sensitive optimi[sz]ation policy', reason: 'accuracy|reduced.precision|quanti[sz]'}
  - {name: main-branch image, item: 'built from .?(master|main)', reason: '(main|master|default|development).branch|nightly'}
  - {name: append-only, item: 'append-only', check: append-only, reason: 'append'}
  - {name: engine patches, item: 'not patch', check: engine-patch, reason: '\bpatch|waiver|hotfix|unmodified|as shipped', link: '/waivers?/'}
  - {name: architecture, item: 'architecture.*flops', check: architecture, reason: 'architecture|flops|hf.overrides|indexer|prun'}
  - {name: golden acceptance, item: 'golden', check: golden-al, reason: 'golden|acceptance|agentic|agentx|\bal\b'}
  - {name: draft precision, item: 'draft (model|head|precision)', check: draft-precision, reason: 'draft'}
  - {name: chat template, item: 'chat template', check: chat-template, reason: 'chat.template|speculative|spec.?dec|\bmtp\b'}
  - {name: deprecated models, item: 'deprecated', check: deprecated, reason: 'deprecat|retired|models\.md'}
  - {name: Dynamo metrics, item: 'dynamo.*metrics', check: dynamo-metrics, reason: 'metrics'}
  - {name: Pareto frontier, item: 'pareto', check: pareto, reason: 'pareto|frontier'}
  - {name: upstream recipe, item: 'cookbook|recipe repo', check: recipe, reason: 'recipe|cookbook'}
  - {name: engine order, item: 'before additional frameworks', check: image, reason: 'engine.first|first.class|\batom\b|trt|framework'}
  - {name: upstream image, item: 'docker', check: image, reason: '\bimage|docker|first.class'}
  - {name: evals, item: 'pass(es|ed)? evals', check: evals, links-run: true, reason: '\beval|gsm8k|accuracy'}
  - {name: validation, item: 'validation', check: sweep, links-run: true, reason: 'validat|sweep|\bci\b'}

# A sentence like this speaks to every empty box, unless it names some other topic.
any-box: 'un-?(checked|ticked)|(empty|blank|remaining|open) (check)?(box|item)|left (empty|blank)'
# Unless it denies that there is any.
no-box: '\b(no|none|nothing|zero)\b( (of the|items?|box(es)?|is|are|was|were|left|remains?))* (un-?(checked|ticked)|empty|blank|remaining|open)\b'

# On an item's own line, these mark a reason however short.
reason-marks: '\bn/?a\b|not applicable|does(n.t| not) apply|\bbecause\b|see below|不适用'

# The detail section's own boilerplate.
boilerplate: 'additional detail section:?|insert any additional info here|^\W*signed\b.*'

# Words that tell no item from another.
filler: [a, all, an, and, any, are, as, at, be, been, by, can, checked, confirmed, do, does, ensured, for, from, has, have, i,
  if, in, is, it, its, of, on, or, our, please, pr, prs, that, the, their, them, there, these, they, this, to, verified,
  verify, was, we, were, which, with]
