profile: flat

paths:
  configs: [configs/, .github/configs/]
  benchmarks: benchmarks/
  launchers: [runners/]
  changelog: perf-changelog.yaml
  checklist: docs/PR_REVIEW_CHECKLIST.md
  models: MODELS.md
  thresholds: [utils/evals/thresholds.yaml, utils/evals/thresholds.json]
  golden-curves: golden_al_distribution/
  waivers: docs/waiver/
  sweep-workflow: .github/workflows/run-sweep.yml
  clients: [utils/bench_serving/, utils/evals/, utils/aiperf, utils/agentic/aggregation/, utils/process_result.py]
  harness: [.github/workflows/, benchmarks/benchmark_lib.sh, utils/evals/, utils/bench_serving/, utils/agentic/, .gitmodules, utils/aiperf, utils/matrix_logic/, utils/collect_, utils/process_]

scripts: {deletion-retires: true}
srt-recipes: {require-eval-recipe: false, may-be-external: true}
launcher: {sets-chat-template: false, sets-acceptance: false, setup-variables: {}}
scope: {multi-node-recipes: false, quantised-all-reduce: false, inherited-mismatches: false, max-stream-interval: 0}
