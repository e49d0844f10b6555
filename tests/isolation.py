"""Runs calls in a forked child, so that a crash is one more outcome."""

import contextlib
import faulthandler
import multiprocessing
import resource
import signal
from dataclasses import dataclass

from driver import LibraryError

_SECONDS_PER_CALL = 5


@dataclass(frozen=True)
class Failure:
    reason: str


def each_isolated(function, items, *, retries=False):
    """`function(item)` for each item, or a `Failure` where it crashed, hung or was refused.

    With `retries`, only a child's first item is blamed for a crash: an earlier one may have damaged the heap.
    """
    context = multiprocessing.get_context("fork")
    outcomes = []
    while len(outcomes) < len(items):
        first = len(outcomes)
        receiver, sender = context.Pipe(duplex=False)
        child = context.Process(target=_serve, args=(function, items[first:], sender))
        child.start()
        sender.close()
        with receiver, contextlib.suppress(EOFError):
            while True:
                outcomes.append(receiver.recv())
        child.join()
        if child.exitcode > 0:
            raise RuntimeError(f"the test's own code failed on {items[len(outcomes)]}")
        if child.exitcode < 0 and len(outcomes) < len(items) and (len(outcomes) == first or not retries):
            outcomes.append(Failure(signal.Signals(-child.exitcode).name))
    return outcomes


def on_both(library, libnd4j, function, items):
    """Each item, with `function(library, *item)` for ndops and for libnd4j, which must not fail."""
    for item, theirs in zip(items, each_isolated(lambda item: function(libnd4j, *item), items), strict=True):
        assert not isinstance(theirs, Failure), f"{item}: {theirs}"
        yield item, function(library, *item), theirs


def _serve(function, items, sender):
    faulthandler.disable()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for item in items:
        signal.alarm(_SECONDS_PER_CALL)
        try:
            sender.send(function(item))
        except LibraryError as error:
            sender.send(Failure(f"refused: {error}"))
            # Some refusals come after the heap is damaged, so the next call gets a new child.
            return
