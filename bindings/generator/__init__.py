"""Generates language bindings from the C header and from the ops' schema."""
