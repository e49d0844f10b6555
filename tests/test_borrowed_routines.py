"""faer and rustfft abort if they cannot allocate, so the ops that call them must refuse first."""

import os
import resource
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from driver import Arguments, Library, LibraryError, custom

ROOM = 3 << 20
MATRIX = np.eye(100) + 1
CALLS = {
    "audio_spectrogram": ([np.zeros(2**20, np.float32)], Arguments(i=[2**20, 1])),
    "cholesky": ([MATRIX], Arguments()),
    "eigh": ([MATRIX], Arguments()),
    "matrix_inverse": ([MATRIX], Arguments()),
    "sqrtm": ([np.triu(MATRIX)], Arguments()),
    "triangular_solve": ([MATRIX, MATRIX], Arguments()),
}


def run_with_little_room(path, op):
    """In a new process, since a thread keeps what faer has taken."""
    library, (inputs, arguments) = Library(path), CALLS[op]
    call = custom.prepare(library, op, inputs, outputs_of(library, op), arguments)
    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_AS, (used + ROOM, resource.RLIM_INFINITY))
    with pytest.raises(LibraryError, match="cannot allocate"):
        call.run()
    resource.setrlimit(resource.RLIMIT_AS, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
    call.run()


def outputs_of(library, op):
    return [description.allocate() for description in custom.infer(library, op, *CALLS[op])]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("op", CALLS)
def test_too_little_room_is_an_error(library, op):
    environment = {**os.environ, "NDOPS_NUM_THREADS": "1"}
    subprocess.run([sys.executable, __file__, library.path, op], check=True, env=environment)


if __name__ == "__main__":
    run_with_little_room(*sys.argv[1:])
