"""The entries of `differences` for indexing, scans, segments, selection and linear algebra."""

VALUES = []
INFERENCE = []
