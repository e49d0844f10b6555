"""NumPy's functions, a module for each family. They compose the library's ops, and hold no numerics."""

from . import (
    bits,
    creation,
    differences,
    einstein,
    files,
    grids,
    histograms,
    ignoring_nan,
    joining,
    padding,
    polynomials,
    products,
    quantiles,
    reductions,
    repeating,
    searching,
    selecting,
    sets,
    sorting,
    statistics,
    taking,
    triangles,
    values,
    views,
)
from .bits import *
from .creation import *
from .differences import *
from .einstein import *
from .files import *
from .grids import *
from .histograms import *
from .ignoring_nan import *
from .joining import *
from .padding import *
from .polynomials import *
from .products import *
from .quantiles import *
from .reductions import *
from .repeating import *
from .searching import *
from .selecting import *
from .sets import *
from .sorting import *
from .statistics import *
from .taking import *
from .triangles import *
from .values import *
from .views import *

__all__: list[str] = []
__all__ += bits.__all__
__all__ += creation.__all__
__all__ += differences.__all__
__all__ += einstein.__all__
__all__ += files.__all__
__all__ += grids.__all__
__all__ += histograms.__all__
__all__ += ignoring_nan.__all__
__all__ += joining.__all__
__all__ += padding.__all__
__all__ += polynomials.__all__
__all__ += products.__all__
__all__ += quantiles.__all__
__all__ += reductions.__all__
__all__ += repeating.__all__
__all__ += searching.__all__
__all__ += selecting.__all__
__all__ += sets.__all__
__all__ += sorting.__all__
__all__ += statistics.__all__
__all__ += taking.__all__
__all__ += triangles.__all__
__all__ += values.__all__
__all__ += views.__all__
