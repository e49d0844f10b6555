"""The parent's end of a worker process.

A worker is stopped whenever it is not answering. So its spinning threads (OpenBLAS, OpenMP, ONNX Runtime's, ours)
spin as they please during its own turn, and take nothing from anyone else's.
"""

import os
import signal
import subprocess
import sys
from multiprocessing import Pipe
from typing import Any

from benches.contenders import Contender

REPLY_TIMEOUT_SECONDS = 120


class WorkerError(Exception):
    """A request raised, or the process died or hung."""


class Worker:
    def __init__(self, contender: Contender) -> None:
        """Only begins loading, so that workers load side by side. Call `finish_loading` next."""
        self.contender = contender
        self._start()

    def _start(self) -> None:
        self._connection, far_end = Pipe()
        with far_end:
            self._process = subprocess.Popen(
                [sys.executable, "-m", "benches.worker", str(far_end.fileno())],
                env=self.contender.environment(),
                pass_fds=[far_end.fileno()],
                start_new_session=True,  # Keeps the terminal's Ctrl-C and job control away from it.
            )
        self._connection.send(("load", (self.contender.adapter, self.contender.settings)))

    def finish_loading(self) -> str:
        """Returns the library's description."""
        return str(self._receive())

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def restart(self) -> None:
        self.close()
        self._start()
        self.finish_loading()

    def ask(self, request: str, *arguments: object) -> Any:
        if not self.alive:
            raise WorkerError("its process has ended")
        self._process.send_signal(signal.SIGCONT)
        self._connection.send((request, arguments))
        return self._receive()

    def _receive(self) -> Any:
        if not self._connection.poll(REPLY_TIMEOUT_SECONDS):
            self.close()
            raise WorkerError(f"no answer in {REPLY_TIMEOUT_SECONDS} s")
        try:
            succeeded, reply = self._connection.recv()
        except (EOFError, OSError):
            status = self._process.wait()
            raise WorkerError(f"crashed: {signal.strsignal(-status) if status < 0 else f'status {status}'}") from None
        self._process.send_signal(signal.SIGSTOP)
        # Returns once every thread has stopped, and leaves an exit for `Popen` to collect.
        os.waitid(os.P_PID, self._process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        if not succeeded:
            raise WorkerError(reply)
        return reply

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._connection.close()
