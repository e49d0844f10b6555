"""The entries of `differences` for ops that create, rearrange or draw arrays."""

VALUES = []
INFERENCE = []
