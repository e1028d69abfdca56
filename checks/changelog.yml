# The keys of a changelog entry.
required-keys: [config-keys, description]
other-keys: [pr-link, scenario-type, evals-only, all-evals, no-evals, eval-min-prefill-ep, append-only, retired]

# Links that the merge script fills in. `*` stands for any run of characters.
placeholders: [XXX, "https://github.com/*/pull/XXX"]
