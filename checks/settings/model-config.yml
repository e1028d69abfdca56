# Keys of a model's `config.json`, for Check 7. They are in lower case with `_` for `-`, and `*` matches any text.
# The keys under `any-engine` in common.yml count too. A key that is in no list gives a warning.

# Any value fails, except the one in the policy's `published-sizes`.
sizes: [
  num_hidden_layers, num_layers, n_layers, n_layer, skip_layers, first_k_dense_replace, moe_layer_freq,
  num_attention_heads, num_key_value_heads, n_heads, head_dim, linear_num_key_heads, linear_num_value_heads,
  q_lora_rank, kv_lora_rank, qk_nope_head_dim, v_head_dim, index_topk, index_n_heads, index_head_dim,
  num_experts, num_local_experts, n_routed_experts, n_shared_experts, num_shared_experts, num_experts_per_tok,
  num_experts_per_token, experts_per_token, top_k_experts, moe_topk, moe_top_k, n_activated_experts, n_group, topk_group,
  hidden_size, intermediate_size, moe_intermediate_size, shared_expert_intermediate_size, vocab_size,
]
size-aliases: { tllm_override_layer_num: num_hidden_layers, num_hidden_layers_override: num_hidden_layers }

# These can hide part of the context from attention.
drops-context: ["*sliding_window", attention_chunk_size, max_window_layers]

# These leave the computation alone: loader shims, context length, precision and tokens.
harmless: [
  model_type, architectures, transformers_version, _name_or_path, "*max_position_embeddings", max_model_len, "*dtype",
  "*quant*", "*_token", "*_token_id", "*_token_ids", use_cache, language_model_only, num_nextn_predict_layers,
  mtp_num_hidden_layers, "*rope_scaling", "*rope_parameters", "*rope_theta", "*rope_type", "mrope_*", rope_interleave,
  partial_rotary_factor, factor, type, beta_fast, beta_slow, "mscale*",
]

# Keys that hold the language model's own config.
sections: [text_config, llm_config, language_config]

# Flags and YAML keys whose values override the config.
overrides: [hf_overrides, json_model_override_args, model_override_args, model_kwargs]

# Model prefixes with sparse attention, and attention backends that ignore it.
sparse-models: ["glm5*", dsv3.2, dsv32]
dense-backends: [triton, torch_native]
