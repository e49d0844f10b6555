"""Runs every record at this process's CPU level: `python cpu_level_probe.py LIBRARY` prints the outcome as JSON.

The library reads `NDOPS_CPU` once, so each level needs a process of its own.
"""

import json
import sys

import numpy as np

from driver import Library
from records import RECORDS, REPRESENTATIVES
from records.dtypes import FLOAT32, FLOATS, INT8, INT32, UINT64
from records.values import seeded
from running import digest, results, wrong_values


def cases_of(name, record):
    rng = seeded("cpu level", name)
    for dtype in record.dtypes:
        if dtype in (*FLOATS, INT8, INT32, UINT64):
            yield from record.cases(rng, dtype, (19, 149))
        if dtype in FLOATS[:2]:
            yield from record.edge_cases(rng, dtype)
    if name in REPRESENTATIVES:
        yield from record.cases(rng, FLOAT32, (131, 1031))
        yield from record.hard_cases(rng)


def probe(library):
    digests, faults = {}, []
    for name, record in RECORDS.items():
        for number, case in enumerate(cases_of(name, record)):
            outputs = results(library, case)
            digests[f"{name} #{number}: {case}"] = digest(outputs)
            faults += [f"{case}: {fault}" for fault in wrong_values(case, outputs)]
    return {"level": library.c.ndops_cpu_level().decode(), "digests": digests, "faults": faults}


if __name__ == "__main__":
    with np.errstate(all="ignore"):
        json.dump(probe(Library(sys.argv[1])), sys.stdout)
