"""Runs every custom op on large arrays with next to no memory to spare. Each call must be refused for that, or succeed.

`python memory_cap.py LIBRARY` prints each call before making it, so the last line names one that kills the process.
"""

import ctypes
import mmap
import resource
import sys
from pathlib import Path

import numpy as np

from driver import Library, LibraryError, custom
from records import RECORDS
from records.dtypes import FLOAT32
from records.model import Custom
from records.values import seeded

SHAPE = (151, 1001)
HEADROOMS = (0, 1 << 20, 3 << 20)
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3


def capped(call, headroom):
    """Whether the call succeeds."""
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * mmap.PAGESIZE
    usual = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (in_use + headroom, usual[1]))
    try:
        call.run()
    except LibraryError as error:
        assert "cannot allocate" in str(error), error
        return False
    finally:
        resource.setrlimit(resource.RLIMIT_AS, usual)
    return True


def main(library):
    # Otherwise the heap keeps freed blocks, which the cap does not see.
    for setting in (M_TRIM_THRESHOLD, M_MMAP_THRESHOLD):
        ctypes.CDLL(None).mallopt(setting, 64 << 10)
    library.c.setOmpNumThreads(1)
    refusals = 0
    for name, record in RECORDS.items():
        dtype = FLOAT32 if FLOAT32 in record.dtypes else record.dtypes[0]
        cases = record.cases(seeded("memory cap", name), dtype, SHAPE) if record.custom else ()
        for case in {
            case.call.name: case for case in cases if isinstance(case.call, Custom) and case.inferred
        }.values():
            print(case.call, flush=True)
            outputs = custom.infer(library, case.call.name, case.inputs, case.call.arguments)
            call = case.call.prepare(library, case.inputs, [output.allocate() for output in outputs])
            for headroom in HEADROOMS:
                if capped(call, headroom):
                    break
                refusals += 1
    assert refusals, "the cap had no effect"


if __name__ == "__main__":
    with np.errstate(all="ignore"):
        main(Library(sys.argv[1]))
