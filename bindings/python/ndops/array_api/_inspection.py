"""What the namespace can do, and its devices and dtypes."""

from typing import Any

import numpy as np

from .._array import MAX_RANK
from .._dtypes import DType


class Info:
    """The standard's inspection API. Its answers are NumPy's, within the dtypes and ranks that ndops holds."""

    _numpys = np.__array_namespace_info__()

    def capabilities(self) -> dict[str, Any]:
        """Boolean indexing, shapes that depend on values, and the most axes."""
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": MAX_RANK}

    def default_device(self) -> str:
        """The only one."""
        return "cpu"

    def devices(self) -> list[str]:
        """Only "cpu"."""
        return ["cpu"]

    def default_dtypes(self, *, device: Any = None) -> dict[str, Any]:
        """By kind. Arrays of the complex one are NumPy's."""
        return dict(self._numpys.default_dtypes(device=device))

    def dtypes(self, *, device: Any = None, kind: Any = None) -> dict[str, DType]:
        """The standard's real dtypes, by name."""
        named = self._numpys.dtypes(device=device, kind=kind)
        return {name: np.dtype(name) for name in named if not name.startswith("complex")}
