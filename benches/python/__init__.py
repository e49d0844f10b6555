"""Times the same NumPy source on NumPy arrays and on ours: `python -m benches.python`."""
