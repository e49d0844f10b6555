"""Makes the arguments of any export: mostly ones that belong together, and now and then a faulty one.

Only what the header says cannot be checked is always right: raw memory covers what the call describes, and a handle is
live or null. Importing a module here registers its makers.
"""

from . import files, graphs, handles, numbers, ops, raw, tads
from .draft import Draft, maker_of

__all__ = ["Draft", "files", "graphs", "handles", "maker_of", "numbers", "ops", "raw", "tads"]
