"""Generates language bindings from the C header."""
