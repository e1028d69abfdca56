profile: e2e

paths:
  configs: [inferencex-e2e/configs/]
  benchmarks: inferencex-e2e/benchmarks/
  launchers: [inferencex-e2e/infx/launch/, inferencex-e2e/infx/srt_slurm/, inferencex-e2e/runners/]
  changelog: inferencex-e2e/perf-changelog.yaml
  checklist: inferencex-e2e/docs/PR_REVIEW_CHECKLIST.md
  models: inferencex-e2e/docs/MODELS.md
  thresholds: [inferencex-e2e/infx/evals/thresholds.yaml]
  golden-curves: inferencex-e2e/infx/golden_al_distribution/
  waivers: inferencex-e2e/docs/waiver/
  sweep-workflow: .github/workflows/run-sweep.yml
  clients: [inferencex-e2e/infx/bench, inferencex-e2e/infx/evals/, inferencex-e2e/infx/results/, inferencex-e2e/infx/srt_slurm/, inferencex-e2e/utils/aiperf, video-generation/]
  harness: [.github/workflows/, .gitmodules, inferencex-e2e/benchmarks/benchmark_lib.sh, inferencex-e2e/infx/, inferencex-e2e/utils/, video-generation/]

scripts: {deletion-retires: false}
srt-recipes: {require-eval-recipe: true, may-be-external: false}
launcher:
  sets-chat-template: true
  sets-acceptance: true
  setup-variables: {ROUTER_VERSION: router.version, KV_OFFLOAD_BACKEND_VERSION: kv-offload-backend.version}
scope: {multi-node-recipes: true, quantised-all-reduce: true, inherited-mismatches: true, max-stream-interval: 60}
exact-reduce-models: [glm5.3flash, kimik3.1]
signoff:
  accept-retired-recipe-links: false

evals:
  below-sibling: fail

reuse:
  pin-commands: [/use]
  missing: warn
  id-on-next-line: false
  needs-full-label: false
  artifacts: [results_bmk, eval_results_all, bmk_agentic_*, video-sweep-manifest, h3-results-*]
