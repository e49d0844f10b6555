"""NumPy's functions, a module for each family. They compose the library's ops, and hold no numerics."""

from . import creation, files, reductions, views
from .creation import *
from .files import *
from .reductions import *
from .views import *

__all__: list[str] = []
__all__ += creation.__all__
__all__ += files.__all__
__all__ += reductions.__all__
__all__ += views.__all__
