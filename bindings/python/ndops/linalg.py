"""Linear algebra, as `numpy.linalg`."""
