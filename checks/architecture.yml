# The settings that Check 7 looks for. Names and values are compared in lower case with `_` for `-`.
# `*` stands for any text. The first rule that matches decides.
#   only     the values that count; without it, any value but those of `except` and `off-values`
#   nested   the name is a key of the model's config, so it counts only in an override or an edit of that config
off-values: ["", "0", "false", "none", "null", "off", "no", "auto"]

rules:
  - concern: skips-indexer
    names: ["*index_topk_freq", index_skip_topk_offset, "*skip_indexer", "*disable_indexer"]
    except: ["1"]
  - concern: simulates-routing
    names: ["*routing_simulation_strategy", routing_sim_strategy, "*enable_perfect_router", "*force_load_balance",
            "*simulate_uniform_experts", "*simulate_round_robin_experts", "*fake_eplb", "*fake_balance*"]
  - concern: simulates-routing
    names: [ep_dispatch_algorithm]
    only: [fake]
  - concern: dummy-weights
    names: [load_format]
    only: [dummy]
  - concern: dummy-weights
    names: [load_dummy, "*use_dummy_weights"]
  - concern: trims
    names: [tllm_override_layer_num, num_hidden_layers_override]
  - concern: trims
    nested: true
    names: [num_hidden_layers, num_layers, n_layers, n_layer, num_attention_heads, num_key_value_heads, n_heads,
            num_experts, num_local_experts, n_routed_experts, n_shared_experts, num_experts_per_tok, moe_topk,
            num_experts_per_token, experts_per_token, top_k_experts, topk_group, index_topk, index_n_heads,
            hidden_size, intermediate_size, moe_intermediate_size, skip_layers]
  - concern: unconfirmed
    names: [index_topk_pattern, use_index_cache, sparse_disable_index_value]
  - concern: dense-attention
    names: [attention_backend]
    only: [triton, torch_native]
  - concern: lossy-reduce
    names: ["*quick_reduce_quantization"]

# Flags and YAML keys whose values are laid over the model's config.
overrides: [hf_overrides, json_model_override_args, model_override_args, model_kwargs]

# Keys of the model's config that leave its computation alone: loader shims, context length, precision, tokens.
harmless: [model_type, architectures, auto_map, transformers_version, _name_or_path, "*max_position_embeddings",
           max_model_len, "*dtype", "*quant*", "*_token", "*_token_id", "*_token_ids", use_cache, language_model_only,
           num_nextn_predict_layers, mtp_num_hidden_layers, text_config,
           "*rope*", partial_rotary_factor, factor, type, beta_fast, beta_slow, "mscale*"]

# Sizes that models are published with, by model prefix. An override that repeats one changes nothing.
published:
  dsr1: {num_hidden_layers: 61, num_attention_heads: 128, n_routed_experts: 256, num_experts_per_tok: 8}
  gptoss: {num_hidden_layers: 36, num_attention_heads: 64, num_local_experts: 128, num_experts_per_tok: 4}
  kimik2.5: {num_hidden_layers: 61, num_attention_heads: 64, n_routed_experts: 384, num_experts_per_tok: 8}
# Settings that stand for one of those sizes.
size-aliases: {tllm_override_layer_num: num_hidden_layers, num_hidden_layers_override: num_hidden_layers}

# Model prefixes whose sparse attention needs a backend of its own.
sparse-models: ["glm5*", dsv3.2, dsv32]

# A comment just above a size that says this claims that it is the checkpoint's own.
claims-to-restate: '(?i)restat|(same as|match\w*|equals?|from|per) (the )?(checkpoint|model|config)|(checkpoint|model).s own|unchanged'
