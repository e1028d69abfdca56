# The module of each model's own draft head, by model prefix. Online quantisation must exclude all of it.
draft-modules:
  dsr1: model.layers.61
  glm5: model.layers.78
  glm5.1: model.layers.78
  glm5.2: model.layers.78
  glm5.3: model.layers.78

# Layers of each kind that a draft head has.
layers: [eh_proj, self_attn.q_a_proj, self_attn.o_proj, mlp.experts, mlp.experts.0.down_proj, mlp.shared_experts.down_proj]

# ATOM's online quantisation: the setting that turns it on for every layer, and the patterns that it leaves out.
online: online-quant-config.global_quant_config
excluded: online-quant-config.exclude_layer
