"""Jobs on a Dask cluster. Each Dask task hands its job to a worker process, exactly as on one machine."""

import importlib.util
import multiprocessing
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from typing import Any

from earmark.workers.pool import Pool, Task, Workers
from earmark.workers.worker import Limits, Outcome
from earmark_scorer import InputError
from earmark_scorer.errors import warn

_CONNECT_S = 10

_campaigns: dict[str, Workers] = {}  # on a Dask worker: each campaign's processes
_lock = threading.Lock()


@contextmanager
def cluster_pool(address: str, limits: Limits) -> Iterator[Pool]:
    """Dask runs a lost task again elsewhere. Each task takes one of its threads, so each job gets one."""
    if find_spec("distributed") is None:
        raise InputError("--scheduler needs Dask; install it with: pip install '.[cluster]' in a clone of Earmark")
    import distributed

    connect: Any = distributed.Client
    try:
        client = connect(address, timeout=_CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach the Dask scheduler at {address}: {error}") from None
    campaign = secrets.token_hex(8)
    with client:
        _check_workers(client, address)
        executor = client.get_executor(pure=False)

        def watch() -> None:
            if not client.nthreads():
                warn(f"The Dask scheduler at {address} has lost all its workers; waiting for one to join")

        try:
            yield Pool(lambda task: executor.submit(_run, campaign, task, limits), lambda trainings: 1, watch)
        finally:
            with suppress(OSError):
                executor.shutdown(wait=False)
                client.run(_close, campaign, on_error="ignore")


def _check_workers(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=_CONNECT_S)
    except TimeoutError:
        raise InputError(
            f"The Dask scheduler at {address} has no worker. Start one with: dask worker {address}"
        ) from None
    # Only the standard library is named here, so that a worker without Earmark can answer too.
    for worker, found in client.run(importlib.util.find_spec, "earmark", on_error="return").items():
        if found is None:
            raise InputError(f"The Dask worker {worker} lacks Earmark. Install it there, with the same plugins")


def _run(campaign: str, task: Task, limits: Limits) -> Outcome:
    # Dask's nanny marks its workers as daemons, which may not start processes. Ours end with their parent anyway.
    multiprocessing.current_process().daemon = False
    with _lock:
        workers = _campaigns.setdefault(campaign, Workers())
        # A coordinator that was killed never closed its own.
        for other in _campaigns.keys() - {campaign}:
            _campaigns[other].stop_idle()
    return workers.run(task, limits)


def _close(campaign: str) -> None:
    with _lock:
        workers = _campaigns.pop(campaign, Workers())
    workers.close()
