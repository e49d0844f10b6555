"""A JVM that runs the benchmark program on one backend. It is stopped between its turns, so nothing of it spins."""

import os
import signal
import subprocess

from benches.contenders import THREAD_VARIABLES, old_openblas_core
from driver.java import Programs

HEAP = ("-Xms1g", "-Xmx1g", "-XX:+UseG1GC")


class Jvm:
    def __init__(self, programs: Programs, threads: int) -> None:
        self.threads = threads
        environment = os.environ | dict.fromkeys(THREAD_VARIABLES, str(threads)) | old_openblas_core()
        self._process = subprocess.Popen(
            programs.command("Benchmark", options=HEAP),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            text=True,
        )

    def first_result(self, row: str) -> float:
        return self.seconds_a_call(row, 0)

    def seconds_a_call(self, row: str, duration: float) -> float:
        assert self._process.stdin and self._process.stdout
        self._process.send_signal(signal.SIGCONT)
        print(duration, row, sep="\t", file=self._process.stdin, flush=True)
        answer = self._process.stdout.readline()
        if not answer:
            raise RuntimeError(f"the JVM ended on {row}, with status {self._process.wait()}")
        self._process.send_signal(signal.SIGSTOP)
        return float(answer)

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()
