"""What this machine offers: its cores, this process's share of them, and the name of its CPU."""

import functools
import os
import platform
import re
from contextlib import suppress
from pathlib import Path

from earmark_scorer import InputError

THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
)


def cores() -> int:
    """The cores that this process may use, within any container quota."""
    from loky import cpu_count

    return int(cpu_count())


def threads() -> int:
    """How many threads a plugin may use here: a worker's share of the cores, and otherwise one.

    >>> threads() >= 1
    True
    """
    return _thread_setting() or 1


def thread_cap(share: int) -> int:
    """A worker's share of the cores, held to the user's OMP_NUM_THREADS if that is set."""
    return max(1, min(share, _thread_setting() or share))


def _thread_setting() -> int:
    setting = os.environ.get("OMP_NUM_THREADS", "")
    return int(setting) if setting.isdecimal() else 0


def memory_mb(root: Path = Path("/")) -> float:
    """The machine's memory, or the limit of the container that this process is in if that is less."""
    import psutil

    limits = [psutil.virtual_memory().total]
    groups = root / "proc/self/cgroup"
    for line in groups.read_text().splitlines() if groups.exists() else ():
        _, controllers, group = line.split(":", 2)
        folder, name = ("memory", "memory.limit_in_bytes") if "memory" in controllers.split(",") else ("", "memory.max")
        for level in (Path(group.lstrip("/")), *Path(group.lstrip("/")).parents):
            with suppress(OSError, ValueError):  # There is no such file, or it says "max".
                limits.append(int((root / "sys/fs/cgroup" / folder / level / name).read_text()))
    return float(min(limits) / 1e6)


def megabytes(text: str) -> float:
    """An amount of memory such as `2000`, `500MB` or `2G`."""
    found = re.fullmatch(r"(\d+(?:\.\d+)?) ?(?:([mg])(i?)b?)?", text.strip().lower())
    if found is None or not float(found[1]):
        raise InputError(f"{text!r} is no amount of memory; write it like 2000, 500MB or 2GB")
    base = 1024 if found[3] else 1000
    power = 3 if found[2] == "g" else 2
    return float(float(found[1]) * base**power / 1e6)


@functools.cache
def cpu_name() -> str:
    """The processor's model, which decides whether two timings can be compared."""
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    models = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(models, "") or platform.processor() or platform.machine()
