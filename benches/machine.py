"""What Linux says about the hardware."""

import os
import platform
from pathlib import Path


def _cpu_facts() -> dict[str, str]:
    first_cpu = Path("/proc/cpuinfo").read_text().split("\n\n")[0]
    return {key.strip(): value.strip() for key, _, value in (line.partition(":") for line in first_cpu.splitlines())}


def cpu_flags() -> set[str]:
    return set(_cpu_facts().get("flags", "").split())


def usable_cpus() -> int:
    return len(os.sched_getaffinity(0))


def describe_hardware() -> str:
    facts = _cpu_facts()
    name = facts.get("model name", platform.machine())
    if "cpu family" in facts:
        name += f" (family {facts['cpu family']}, model {facts['model']})"
    parts = [name, f"{usable_cpus()} {'virtual ' if 'hypervisor' in cpu_flags() else ''}CPUs"]
    for cache in sorted(Path("/sys/devices/system/cpu/cpu0/cache").glob("index[2-9]")):
        level, size = ((cache / fact).read_text().strip() for fact in ("level", "size"))
        parts.append(f"{int(size.removesuffix('K')) / 1024:g} MiB L{level}")
    return ", ".join(parts)
