"""`ndops.compile`. A function runs once on real arrays, while its ops, views and writes are recorded in a graph."""

from .function import CompiledFunction, compile

__all__ = ["CompiledFunction", "compile"]
