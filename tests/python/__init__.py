"""The Python package, against NumPy."""
