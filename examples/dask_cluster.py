"""Dask arrays whose chunks are ndops arrays, on a cluster of worker processes.

Run it as `python examples/dask_cluster.py`. It starts two workers on this machine; for several machines, install ndops
on each and give `Client` the scheduler's address.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import dask.array as da
import numpy as np
from distributed import Client, LocalCluster, Worker, WorkerPlugin

import ndops


def analyse(x: Any) -> dict[str, Any]:
    """The same code serves a NumPy array and a Dask array."""
    standardised = (x - x.mean(axis=0)) / x.std(axis=0)
    return {
        "column sums": x.sum(axis=0),
        "row maxima": x.max(axis=1),
        "variance": x.var(),
        "standardised": standardised,
        "correlations": standardised.T @ standardised / len(x),
        "projection": x.dot(x[:3].T),
    }


def arrays_in(value: Any) -> Iterator[Any]:
    """A partial mean or variance is a dictionary. Its "n" is no data: Dask makes those counts from the shapes."""
    if isinstance(value, dict):
        value = [each for key, each in value.items() if key != "n"]
    if isinstance(value, list | tuple):
        for each in value:
            yield from arrays_in(each)
    elif np.ndim(value):
        yield value


class Census(WorkerPlugin):
    """Counts the arrays that a worker's tasks produce or receive, by their package."""

    name = "census"

    def setup(self, worker: Worker) -> None:
        self.worker, self.counts = worker, Counter[str]()
        # Now NumPy cannot compute on a chunk unnoticed.
        ndops.fallback.set_mode("error")

    def transition(self, key: Any, start: str, finish: str, **details: Any) -> None:
        if finish == "memory" and key in self.worker.data:
            self.counts.update(type(each).__module__ for each in arrays_in(self.worker.data[key]))


def report(dask_worker: Any) -> str:
    counts = dask_worker.plugins[Census.name].counts
    return f"{ndops.ops_executed()} ops, {counts['ndops']} ndops arrays, {counts['numpy']} NumPy arrays"


def main() -> None:
    data = np.random.default_rng(0).normal(5, 2, (4000, 60))
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        client.register_plugin(Census())
        x = da.from_array(ndops.asarray(data), chunks=(1000, 30))
        # Unfused, every step is a task that the census sees.
        results = client.gather(client.compute(analyse(x), optimize_graph=False))
        reports = client.run(report)

    for name, expected in analyse(data).items():
        np.testing.assert_allclose(results[name], expected, rtol=1e-10, atol=1e-10)
        kind = type(results[name])
        print(f"{name}: {kind.__module__}.{kind.__name__} of shape {expected.shape}, as NumPy computes it")
    for number, line in enumerate(reports.values()):
        print(f"worker {number}: {line}")


if __name__ == "__main__":
    main()
