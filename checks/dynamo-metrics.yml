# The keys of an srt-slurm recipe that Check 19 reads.

# The check applies to TRT-LLM frameworks whose name contains this word.
framework: dynamo

# The blocks that may hold the two keys below. The first is the current schema's.
engine-blocks: [engine, backend]
publish-all: publish_events_and_metrics
publish-metrics: publish_metrics

# When true, it switches on both collecting and publishing.
observability: observability.enabled

# A role's argument that makes the engine collect metrics.
collect: enable_iter_perf_stats
