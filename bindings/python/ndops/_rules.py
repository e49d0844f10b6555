"""NumPy's `order` and `casting` arguments."""

from typing import Any

import numpy as np


def order_of(order: Any, default: str, model: Any = None) -> str:
    """The order's capital letter. Given the array in question, "A" becomes "C" or "F"."""
    letter = default if order is None else order.upper() if isinstance(order, str) else order
    if letter not in ("C", "F", "A", "K"):
        raise ValueError(f"order must be one of 'C', 'F', 'A', or 'K' (got {order!r})")
    return ("F" if model.flags.fnc else "C") if letter == "A" and model is not None else letter


def check_cast(source: Any, target: Any, casting: Any) -> None:
    if not np.can_cast(source, target, casting):
        raise TypeError(f"Cannot cast array data from {source!r} to {target!r} according to the rule {casting!r}")
