"""Containers, clusters and a demo that is cut off."""

import subprocess
import sys
from pathlib import Path

import pytest

from earmark import InputError, Mix, demo_campaign, load_campaign, run_campaign
from earmark.demo import prepare
from earmark.machine import memory_mb
from earmark.workers import cluster
from support import write


def test_the_memory_limit_follows_the_container():
    write("proc/self/cgroup", "0::/jobs/mine\n"), write("sys/fs/cgroup/jobs/mine/memory.max", "max\n")
    assert memory_mb(Path()) > 500
    write("sys/fs/cgroup/jobs/memory.max", "500000000\n")
    assert memory_mb(Path()) == 500


def test_a_demo_that_was_killed_while_mixing_goes_on(monkeypatch):
    mix = "Mix(train=0, test=2, minutes=0.1)"
    kill = "lambda what, done, total: done and os._exit(9)"
    program = f"import os; from earmark import *; mix_corpus({str(prepare.AUDIO)!r}, 'd/demo', {mix}, progress={kill})"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 9 and any(Path("d/demo").iterdir())
    monkeypatch.setattr(prepare, "_MIX", Mix(train=0, test=2, minutes=0.1))
    assert demo_campaign("d").exists() and len(list(Path("d/demo/test").glob("*.wav"))) == 2


@pytest.fixture
def scheduler():
    import distributed

    with distributed.LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address=None, processes=False, protocol="tcp"
    ) as found:
        yield found.scheduler_address


@pytest.mark.slow
def test_a_scheduler_with_no_worker_says_so(corpus, scheduler, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_S", 1)
    with pytest.raises(InputError, match="has no worker"):
        run_campaign(load_campaign(corpus, systems=["neural"]), scheduler=scheduler)


@pytest.mark.slow
def test_a_worker_without_earmark_is_named(corpus, scheduler):
    program = "import sys; sys.modules['earmark'] = None; from distributed.cli.dask_worker import main; main()"
    options = [scheduler, "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--no-nanny"]
    with subprocess.Popen([sys.executable, "-c", program, *options], stderr=subprocess.DEVNULL) as worker:
        try:
            with pytest.raises(InputError, match="lacks Earmark"):
                run_campaign(load_campaign(corpus, systems=["neural"]), scheduler=scheduler)
        finally:
            worker.kill()
