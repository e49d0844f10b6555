"""A record for each op: its calls, good and bad, and a reference that owes nothing to the library.

To cover a new elementwise op or reduction, add a row to its family's table. Any other op implements `model.Record`.
"""

import importlib
import pkgutil

_MODULES = {info.name: importlib.import_module(f".{info.name}", __name__) for info in pkgutil.iter_modules(__path__)}

RECORDS = {
    f"{family}.{record.name}": record
    for family, module in _MODULES.items()
    for record in getattr(module, "RECORDS", ())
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
    "softmax.softmax_bp",
    "softmax.log_softmax",
    "binary_gradients.divide_bp",
    "rearranging.concat",
    "rearranging.permute",
    "indexing.gather",
    "ordering.sort",
    "ordering.argsort",
    "convolution.conv2d",
    "convolution.depthwise_conv2d",
    "pooling.maxpool2d",
    "pooling.maxpool2d_bp",
    "updaters.adam_updater",
    "quantised_layers.quantized_matmul",
    "embeddings.embedding_bag",
)
