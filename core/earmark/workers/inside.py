"""What runs inside a worker before and around any job."""

import faulthandler
import os
import shutil
import signal
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from earmark.cache.recorder import RECORDER
from earmark.meter import current_bill, current_kind
from earmark.plugins.guard import trim_traceback
from earmark_scorer import EarmarkError, EarmarkWarning
from earmark_scorer.errors import RecordError

CRASH_LOG = "crash.log"
_WATCH_S = 0.2


def start(coordinator: int, scratch: str) -> None:
    """Leave Ctrl-C and standard output to the coordinator, and never outlive it."""
    if hasattr(os, "setsid"):
        os.setsid()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sys.dont_write_bytecode = True  # A .pyc file would hide an edit made within the same second.
    tempfile.tempdir = os.environ["TMPDIR"] = scratch  # So that a job that is killed leaves nothing behind.
    log = os.open(Path(scratch, CRASH_LOG), os.O_WRONLY | os.O_CREAT)
    faulthandler.enable(log, all_threads=False)
    if hasattr(faulthandler, "register"):
        faulthandler.register(signal.SIGTERM, log, all_threads=True, chain=True)
    threading.Thread(target=_follow, args=(coordinator, scratch), daemon=True).start()
    RECORDER.start()


def run_guarded(function: Callable[..., Any], *arguments: object) -> tuple[Any, str | None, list[str]]:
    """A job's result or what went wrong, and the warnings that belong to no step."""
    loose: list[str] = []

    def keep(message: Warning | str, *_: object) -> None:
        (current_bill().warnings if current_kind() != "free" else loose).append(str(message))

    with warnings.catch_warnings():
        warnings.simplefilter("always", EarmarkWarning)
        warnings.showwarning = keep  # type: ignore[assignment]
        try:
            return function(*arguments), None, loose
        except RecordError as error:  # it names no file, so the plugin's line that made it is worth showing
            return None, trim_traceback(error), loose
        except EarmarkError as error:
            return None, str(error), loose
        except BaseException as error:
            return None, trim_traceback(error), loose


def kill(processes: Iterable[psutil.Process], leader: int) -> None:
    """End these processes, and any others that the worker `leader` left in its process group."""
    for process in processes:
        with suppress(psutil.Error):
            process.kill()
    if hasattr(os, "killpg"):
        with suppress(OSError):
            os.killpg(leader, signal.SIGKILL)


def _follow(coordinator: int, scratch: str) -> None:
    with suppress(psutil.Error):
        parent = psutil.Process(coordinator)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_WATCH_S)
    shutil.rmtree(scratch, ignore_errors=True)
    kill(psutil.Process().children(recursive=True), os.getpid())
    os._exit(1)
