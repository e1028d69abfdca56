# What the items of the sign-off template are about.
#
# An item takes the first topic whose `item` pattern it matches. `check` is the check that decides it: where that check
# does not apply, neither does the item. A short line of a sign-off, such as "Evals pass", answers the item if it
# matches `label`.
# `/signoff template` adds the sweep's address to items marked `links-run`.
# An item that no topic matches is left to the reviewer.
topics:
  - {name: exceptions, item: 'any of the above', optional: true, label: 'any of the above'}
  - {name: latest checklist, item: 'latest version', label: 'latest version|checklist version|template', check: template}
  - {name: code quality, item: 'code quality', label: 'quality|code style|\blint|duplicat|clean.?up'}
  - {name: trainer veto, item: 'veto', label: 'veto|trainer'}
  - {name: accuracy-sensitive optimisations, item: 'accuracy-sensitive optimi[sz]ation policy', label: 'accuracy|reduced.precision|quanti[sz]'}
  - {name: main-branch image, item: 'built from .?(master|main)', label: '(main|master|default|development).branch|nightly'}
  - {name: append-only, item: 'append-only', check: append-only, label: 'append'}
  - {name: engine patches, item: 'not patch', check: engine-patch, label: '\bpatch|waiver|hotfix|unmodified|as shipped'}
  - {name: architecture, item: 'architecture.*flops', check: architecture, label: 'architecture|flops|hf.overrides|indexer|prun'}
  - {name: golden acceptance, item: 'golden', check: golden-al, label: 'golden|acceptance|agentic|agentx|\bal\b'}
  - {name: draft precision, item: 'draft (model|head|precision)', check: draft-precision, label: 'draft'}
  - {name: chat template, item: 'chat template', check: chat-template, label: 'chat.template|speculative|spec.?dec|\bmtp\b'}
  - {name: deprecated models, item: 'deprecated', check: deprecated, label: 'deprecat|retired|models\.md'}
  - {name: Dynamo metrics, item: 'dynamo.*metrics', check: dynamo-metrics, label: 'metrics'}
  - {name: Pareto frontier, item: 'pareto', check: pareto, label: 'pareto|frontier'}
  - {name: upstream recipe, item: 'cookbook|recipe repo', check: recipe, label: 'recipe|cookbook'}
  - {name: engine order, item: 'before additional frameworks', check: image, label: 'engine.first|first.class|\batom\b|trt|framework'}
  - {name: upstream image, item: 'docker', check: image, label: '\bimage|docker|first.class'}
  - {name: evals, item: 'pass(es|ed)? evals', check: evals, links-run: true, label: '\beval|gsm8k|accuracy'}
  - {name: validation, item: 'validation', check: sweep, links-run: true, label: 'validat|sweep|\bci\b'}

# What InferenceX's own gate looks up outside the repository, and we do not. In the e2e profile these are left to the
# reviewer too, when a pull request changes what `when` names: `benchmarks`, `images`, `nvidia` or `workflows`.
not-looked-up:
  - {name: whether the image exists, when: images}
  - {name: server logs, when: benchmarks}
  - {name: accuracy against other configs on the dashboard, when: benchmarks}
  - {name: NVIDIA's overview page, when: nvidia}
  - {name: dispatch targets, when: workflows}

# What the detail section holds besides the signer's own words. The template's own lines are left out too.
boilerplate: 'additional details?( section)?:?|insert any additional info here|^\W*signed([ -]off)?([ -]by)?\W*([:：].*|[\w-]*\W*$)|^\W*[@`]+[\w-]+\W*$'

# Words that tell no item from another.
filler: [a, all, an, and, any, are, as, at, be, been, by, can, checked, confirmed, do, does, ensured, for, from, has, have, i,
  if, in, is, it, its, of, on, or, our, please, pr, prs, that, the, their, them, there, these, they, this, to, verified,
  verify, was, we, were, which, with]
