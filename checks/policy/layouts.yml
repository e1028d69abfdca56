# How a layout is recognised, before any policy is chosen. A policy file can name its `profile` instead.
e2e-folder: inferencex-e2e/
# A default branch that once had one of these, and now has no layout, gives an error and not a pass.
known-masters: [nvidia-master.yaml, amd-master.yaml]
