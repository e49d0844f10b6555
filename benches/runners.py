"""Programs that time their own rows on request, and take turns. Each is stopped between its turns, so none spins."""

import math
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median

ROUNDS = 5
TIMED_SECONDS = 0.5


class Runner:
    """The program reads lines of a duration, a tab and a row's name, and answers each with the seconds of a call.

    For a duration of 0, it answers with a figure from the row's result.
    """

    def __init__(self, setting: str, command: Sequence[str], environment: Mapping[str, str]) -> None:
        self.setting = setting
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, text=True
        )

    def ask(self, row: str, duration: float) -> float:
        assert self._process.stdin and self._process.stdout
        self._process.send_signal(signal.SIGCONT)
        print(duration, row, sep="\t", file=self._process.stdin, flush=True)
        answer = self._process.stdout.readline()
        if not answer:
            raise RuntimeError(f"the program ended on {row}, with status {self._process.wait()}")
        self._process.send_signal(signal.SIGSTOP)
        return float(answer)

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()


@dataclass(frozen=True)
class Timing:
    setting: str
    seconds: list[float]


def time_row(row: str, sides: Sequence[Sequence[Runner]], warm_seconds: float) -> list[Timing]:
    """Each side at its best setting. Exits if their results differ."""
    everyone = [runner for side in sides for runner in side]
    results = [runner.ask(row, 0) for runner in everyone]
    if not all(math.isclose(result, results[0], rel_tol=1e-3) for result in results):
        sys.exit(f"the results of {row} differ: {results}")
    for runner in everyone:
        runner.ask(row, warm_seconds)
    timings = {runner: Timing(runner.setting, []) for runner in everyone}
    for number in range(ROUNDS):
        for runner in everyone[:: -1 if number % 2 else 1]:
            timings[runner].seconds.append(runner.ask(row, TIMED_SECONDS))
    return [min(map(timings.__getitem__, side), key=lambda each: median(each.seconds)) for side in sides]


def score(ours: Timing, theirs: Timing) -> float:
    return median(peer / own for peer, own in zip(theirs.seconds, ours.seconds, strict=True))
