"""Times ndops through its C ABI beside NumPy, PyTorch, ONNX Runtime and libnd4j. Run `python -m benches --help`."""
