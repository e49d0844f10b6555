"""The entries of `differences` for elementwise ops, reductions, activations, losses and optimisers."""

VALUES = []
INFERENCE = []
