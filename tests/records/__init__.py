"""A record for each op: its calls, good and bad, and a reference that owes nothing to the library.

To cover a new elementwise op or reduction, add a row to its family's table. Any other op implements `model.Record`.
"""

from . import binary, cast, distances, matmul, rearranging, reductions, softmax, strings, unary, unique, updaters

_FAMILIES = (binary, unary, cast, reductions, distances, matmul, softmax, rearranging, unique, strings, updaters)

RECORDS = {
    f"{family.__name__.rpartition('.')[2]}.{record.name}": record for family in _FAMILIES for record in family.RECORDS
}

# One op for each path through the engine, for sweeps too slow to run on all.
REPRESENTATIVES = (
    "binary.Subtract",
    "binary.LessThan",
    "unary.Exp",
    "cast.Assign",
    "reductions.Sum",
    "reductions.Max",
    "reductions.CountZero",
    "reductions.IndexMax",
    "reductions.Variance",
    "reductions.LogSumExp",
    "distances.CosineSimilarity",
    "matmul.matmul",
    "softmax.softmax",
    "rearranging.concat",
    "rearranging.permute",
    "updaters.adam_updater",
)
