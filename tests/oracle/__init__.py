"""Compares ndops with the real libnd4j: `LIBND4J_DIR=build/libnd4j pytest tests/oracle`."""
