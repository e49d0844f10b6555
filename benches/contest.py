"""One row's contest: check every form's result, time the forms in turns, and score ndops."""

from dataclasses import dataclass, field
from statistics import median

from benches.contenders import OURS
from benches.reference import Reference
from benches.rows import Row
from benches.timing import Pace
from benches.worker_handle import Worker, WorkerError

# A peer's form that is this many times slower than the best in the qualifying rounds sits out the rest.
HOPELESS_RATIO = 3


@dataclass
class Entry:
    """One form of one contender."""

    worker: Worker
    form: str
    seconds: list[float] = field(default_factory=list)
    """One figure for each round that it ran."""

    @property
    def library(self) -> str:
        return self.worker.contender.name

    @property
    def way(self) -> str:
        return ", ".join(filter(None, (self.form, self.worker.contender.variant)))

    @property
    def median_seconds(self) -> float:
        return median(self.seconds)


@dataclass
class Outcome:
    row: Row
    best_entries: dict[str, Entry] = field(default_factory=dict)
    """Each library's fastest form."""
    best_peer: Entry | None = None
    score: float | None = None
    failures: list[str] = field(default_factory=list)
    """What went wrong in ndops."""
    notes: list[str] = field(default_factory=list)
    """Why some form of a peer is not counted."""

    def score_without(self, library: str) -> float:
        peers = (entry for name, entry in self.best_entries.items() if name not in (OURS, library))
        best = min(peers, key=lambda entry: entry.median_seconds)
        return median(peer / own for peer, own in zip(best.seconds, self.best_entries[OURS].seconds, strict=False))

    def record_problem(self, library: str, way: str, problem: object) -> None:
        (self.failures if library == OURS else self.notes).append(f"{library} ({way}): {problem}")


def run_row(row: Row, workers: list[Worker], pace: Pace) -> Outcome:
    outcome = Outcome(row)
    reference = Reference(row)
    entries = [
        entry
        for worker in workers
        if row.op not in worker.contender.skipped_ops
        for entry in _checked_entries(worker, reference, outcome)
    ]
    finishers = _time_in_turns(entries, pace, outcome)
    for entry in sorted((entry for entry in entries if entry.seconds), key=lambda entry: entry.median_seconds):
        outcome.best_entries.setdefault(entry.library, entry)
    peers = [entry for entry in finishers if entry.library != OURS]
    ours = next((entry for entry in finishers if entry.library == OURS), None)
    outcome.best_peer = min(peers, key=lambda entry: entry.median_seconds, default=None)
    if ours and outcome.best_peer:
        outcome.score = median(peer / own for peer, own in zip(outcome.best_peer.seconds, ours.seconds, strict=True))
    return outcome


def _prepare(worker: Worker, row: Row) -> list[str]:
    if not worker.alive:
        worker.restart()
    return list(worker.ask("prepare", row))


def _checked_entries(worker: Worker, reference: Reference, outcome: Outcome) -> list[Entry]:
    library = worker.contender.name
    try:
        candidates = [Entry(worker, form) for form in _prepare(worker, outcome.row)]
    except WorkerError as error:
        outcome.record_problem(library, "preparing", error)
        return []
    entries = []
    for entry in candidates:
        try:
            disagreement = reference.disagreement(worker.ask("result", entry.form), strict=library == OURS)
        except WorkerError as error:
            outcome.record_problem(library, entry.way, error)
            if not worker.alive:
                # One form's crash should not cost the library its other forms.
                _prepare(worker, outcome.row)
            continue
        if disagreement:
            outcome.record_problem(library, entry.way, disagreement)
        # A wrong answer from ndops fails the run, but its time still helps whoever is tuning it.
        if not disagreement or library == OURS:
            entries.append(entry)
    return entries


def _time_in_turns(entries: list[Entry], pace: Pace, outcome: Outcome) -> list[Entry]:
    """Returns the entries that ran every round."""
    running = list(entries)
    for round_number in range(pace.rounds):
        # Alternate directions, so that a drift in the machine's speed favours nobody.
        for entry in running[:: -1 if round_number % 2 else 1]:
            try:
                entry.seconds.append(entry.worker.ask("time", entry.form, pace))
            except WorkerError as error:
                outcome.record_problem(entry.library, entry.way, error)
                running.remove(entry)
        if round_number + 1 == pace.qualifying_rounds:
            limit = HOPELESS_RATIO * min((min(entry.seconds) for entry in running if entry.library != OURS), default=0)
            running = [entry for entry in running if entry.library == OURS or min(entry.seconds) <= limit]
    return running
