"""The process that hosts one contender and answers the parent's requests. `worker_handle` is the other end."""

import ctypes
import gc
import importlib
import signal
import sys
from multiprocessing.connection import Connection

from benches.arrays import Array, make_inputs, make_output, reset_output
from benches.peers import Adapter, Settings
from benches.rows import Row
from benches.timing import Pace, time_block

PR_SET_PDEATHSIG = 1


class Host:
    """Each public method is a request."""

    def load(self, adapter: str, settings: Settings) -> str:
        module, class_name = adapter.split(":")
        self._adapter: Adapter = getattr(importlib.import_module(f"benches.peers.{module}"), class_name)(settings)
        # Hides the imports' objects from the collector, whose full passes would otherwise land in timed calls.
        gc.freeze()
        return str(self._adapter.describe())

    def prepare(self, row: Row) -> list[str]:
        self._row = row
        self._inputs = make_inputs(row)
        self._output = make_output(row, self._inputs)
        self._forms = self._adapter.forms(row, self._inputs, self._output)
        return list(self._forms)

    def result(self, name: str) -> Array:
        form = self._forms[name]
        reset_output(self._row, self._output)
        returned = (form.checked_call or form.call)()
        return form.result(returned) if form.result else self._output

    def time(self, name: str, pace: Pace) -> float:
        return time_block(self._forms[name].call, pace)


def serve(connection: Connection) -> None:
    # A stopped process cannot notice that its parent is gone.
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    host = Host()
    while True:
        request, arguments = connection.recv()
        try:
            reply = True, getattr(host, request)(*arguments)
        except Exception as error:
            reply = False, f"{type(error).__name__}: {error}"
        connection.send(reply)


if __name__ == "__main__":
    serve(Connection(int(sys.argv[1])))
