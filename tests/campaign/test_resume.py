"""The same scores, whatever happens on the way: kills, more jobs, a cluster that loses a worker."""

import os
import random
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path

import psutil
import pytest

from support import EARMARK, cli_json, make_corpus, write, write_plugin

pytestmark = pytest.mark.usefixtures("cold_cache")

SLOW = """
    @dataclass(frozen=True)
    class Slow:
        pause_s: float = 0.0
        def segment(self, audio):
            if audio.duration > 10:
                time.sleep(self.pause_s)
                with open(os.environ["LOG"], "a") as file:
                    print(audio.id, os.getppid(), file=file)
            return Timeline([(0, abs(audio.samples()).argmax() / SAMPLE_RATE, "sp")])
    @hookimpl
    def earmark_segmenters():
        return {"slow": Slow()}
"""


@pytest.fixture
def campaign(monkeypatch):
    monkeypatch.setenv("LOG", str(write("log", "").absolute()))
    make_corpus("toy", test=6), write_plugin(SLOW)
    systems = [("bk-primary", "gaussians = 8"), ("hs2", "gaussians = 2"), ("slow", "pause_s = 0.4")]
    entries = "".join(f'[[systems]]\nname = "{name}"\nset = {{ {settings} }}\n' for name, settings in systems)
    return write("c.toml", f'corpora = ["toy"]\nplugins = ["plugin.py"]\n{entries}')


def scores(rows):
    return {row["system"]: (row["status"], row["ser"], row["fala"], row["interval"]) for row in rows}


def undisturbed(campaign, jobs=1):
    rows = cli_json(
        "run", campaign, "--jobs", jobs, "--registry", f"{jobs}.db", env=os.environ | {"EARMARK_CACHE": f"cache{jobs}"}
    )
    write("log", "")
    return scores(rows)


def finished():
    return [line.split() for line in Path("log").read_text().splitlines()]


def wait_for(condition, process):
    deadline = time.monotonic() + 120
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.slow
def test_one_job_and_two_give_the_same_scores(campaign):
    assert undisturbed(campaign, 1) == undisturbed(campaign, 2)


def test_a_killed_campaign_goes_on_from_its_last_recording(campaign):
    with subprocess.Popen([*EARMARK, "run", campaign, "-s", "slow", "--jobs", "1"]) as process:
        wait_for(lambda: len(finished()) >= 4, process)
        process.kill()
    assert cli_json("leaderboard") == []
    assert cli_json("run", campaign, "-s", "slow")[0]["status"] == "ok"
    assert len(finished()) <= 7


@pytest.mark.slow
def test_twenty_kills_at_random_moments_change_nothing(campaign):
    write(campaign, campaign.read_text() + "grid.pause_s = [0.7, 0.8, 0.9, 1.0]\n")
    expected = {
        row["label"]: row["ser"]
        for row in cli_json("run", campaign, "--registry", "calm.db", env=os.environ | {"EARMARK_CACHE": "calm"})
    }
    rng, kills = random.Random(0), 0
    while kills < 20:
        with subprocess.Popen([*EARMARK, "run", campaign, "--jobs", "2"], stdout=subprocess.DEVNULL) as process:
            try:
                process.wait(rng.uniform(0.3, 2.2))
                pytest.fail("the campaign ended before its twentieth kill")
            except subprocess.TimeoutExpired:
                process.kill()
                kills += 1
        with closing(sqlite3.connect("registry.db")) as database:
            assert database.execute("PRAGMA integrity_check").fetchone() == ("ok",)
    assert {row["label"]: row["ser"] for row in cli_json("run", campaign)} == expected


def test_two_campaigns_write_to_one_registry_at_once(campaign):
    commands = [[*EARMARK, "run", campaign, "-s", "slow", "--set", f"pause_s={pause}"] for pause in (0.01, 0.02)]
    processes = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for command in commands]
    assert [process.wait() for process in processes] == [0, 0]
    assert len(cli_json("leaderboard")) == 2


@pytest.mark.slow
def test_a_dask_cluster_that_loses_a_worker(campaign):
    import json

    expected = undisturbed(campaign)
    with ExitStack() as stack:

        def start(*arguments):
            process = psutil.Popen([sys.executable, "-m", "dask", *arguments], stderr=subprocess.DEVNULL)
            stack.callback(process.wait)
            stack.callback(lambda: process.poll() is None and process.kill())
            return process

        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        scheduler = start("scheduler", *local, "--port", "0", "--scheduler-file", "scheduler.json")
        wait_for(
            lambda: Path("scheduler.json").exists() and Path("scheduler.json").read_text().endswith("}"), scheduler
        )
        address = json.loads(Path("scheduler.json").read_text())["address"]
        workers = [start("worker", address, *local, "--nthreads", "1", "--no-nanny") for _ in range(2)]
        with subprocess.Popen(
            [*EARMARK, "run", campaign, "--scheduler", address, "--json"], stdout=subprocess.PIPE
        ) as run:
            wait_for(lambda: {int(pid) for _, pid in finished()} == {worker.pid for worker in workers}, run)
            assert len(finished()) < 6
            workers[0].kill()
            assert scores(json.loads(run.communicate(timeout=120)[0])) == expected
