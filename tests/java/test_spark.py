"""The MLP trains by parameter averaging on a Spark master and two workers, each a process on loopback."""

import os
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np

from driver.java import PREVIOUS, Programs

LOOPBACK = "127.0.0.1"
START_SECONDS = 120
# Spark reaches into the JDK's own classes.
OPENS = [
    f"--add-opens=java.base/{name}=ALL-UNNAMED"
    for name in ("java.lang", "java.lang.invoke", "java.nio", "java.util", "sun.nio.ch")
]


def free_port():
    with socket.create_server((LOOPBACK, 0)) as server:
        return server.getsockname()[1]


@contextmanager
def daemon(home, name, ready, *arguments):
    """Runs one of Spark's servers until the block ends, and stops the executors that it started too."""
    log = home / f"{name}.log"
    kind = name.rstrip("01")
    server = f"org.apache.spark.deploy.{kind}.{kind.title()}"
    command = ["java", "-Xmx512m", *OPENS, "-cp", f"{home}/jars/*", server, "--host", LOOPBACK, "--webui-port", "0"]
    with log.open("w") as output:
        process = subprocess.Popen([*command, *arguments], stdout=output, stderr=output, start_new_session=True)
    try:
        deadline = time.monotonic() + START_SECONDS
        while ready not in log.read_text():
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def train(backend, folder, monkeypatch):
    # Deeplearning4j's Spark modules are used at the version before the latest.
    programs = Programs.build_in(folder, backend, PREVIOUS, "-Pspark")
    _, *jars = map(Path, programs.class_path.split(os.pathsep))
    (folder / "jars").mkdir()
    (folder / "RELEASE").touch()
    for number, jar in enumerate(jars):
        (folder / "jars" / f"{number}-{jar.name}").symlink_to(jar)
    for name, value in {
        "HOME": folder,
        "SCALA_VERSION": "2.12",
        "LOCAL_IP": LOOPBACK,
        "LOCAL_HOSTNAME": LOOPBACK,
    }.items():
        monkeypatch.setenv(f"SPARK_{name}", str(value))

    port = free_port()
    master = f"spark://{LOOPBACK}:{port}"
    settings = {
        "master": master,
        "ui.enabled": "false",
        "executor.memory": "1g",
        "executor.extraClassPath": programs.class_path,
        "executor.extraJavaOptions": f"-Dorg.bytedeco.javacpp.cachedir={folder}/javacpp",
        "cores.max": 2,
        "scheduler.minRegisteredResourcesRatio": 1,
    }
    with ExitStack() as cluster:
        cluster.enter_context(daemon(folder, "master", "I have been elected leader", "--port", str(port)))
        for name in ("worker0", "worker1"):
            resources = ["--cores", "1", "--memory", "1g", "--work-dir", str(folder / name)]
            cluster.enter_context(daemon(folder, name, "Successfully registered with master", *resources, master))
        options = [*OPENS, *(f"-Dspark.{name}={value}" for name, value in settings.items())]
        return programs.findings("TrainOnSpark", options=options)


def test_parameter_averaging(tmp_path, monkeypatch):
    ours, theirs = (train(backend, tmp_path / backend, monkeypatch) for backend in ("ndops", "stock"))
    assert ours["executors"] == ["0 NdopsBackend", "1 NdopsBackend"]
    assert theirs["executors"] == ["0 CpuBackend", "1 CpuBackend"]
    assert ours["MLP accuracy"] > 0.9
    assert np.isclose(ours["MLP accuracy"], theirs["MLP accuracy"], rtol=0, atol=0.02)
