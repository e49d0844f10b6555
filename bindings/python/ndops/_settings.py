"""The library's settings and counters."""

import operator

from ._library import c


def set_num_threads(count: int) -> None:
    """Sets how many threads a large op may use. Results do not depend on it."""
    if not 1 <= operator.index(count) < 1 << 31:
        raise ValueError(f"the number of threads is {count}; it must be at least 1")
    c.setOmpNumThreads(count)


def get_num_threads() -> int:
    """How many threads a large op may use."""
    return int(c.ompGetMaxThreads())


def set_pool_limit(size: int) -> None:
    """Sets how many bytes of freed arrays are kept to be used again. 0 gives them all back."""
    if not 0 <= operator.index(size) < 1 << 63:
        raise ValueError(f"the limit is {size}; it must not be negative")
    c.ndops_set_pool_limit(size)


def ops_executed() -> int:
    """How many ops the library has run in this process, on all threads."""
    return int(c.ndops_ops_executed())


def cpu_level() -> str:
    """The instruction set that the kernels use, such as "avx2"."""
    return str(c.ndops_cpu_level().decode())
