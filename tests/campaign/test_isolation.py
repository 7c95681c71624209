"""Real misbehaving plugins: each is stored as failed, and harms nothing else."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from support import EARMARK, cli, cli_json, write, write_plugin

PLUGIN = """
    import ctypes, subprocess

    @dataclass(frozen=True)
    class Misbehaving:
        how: str
        def segment(self, audio):
            with open("pids", "a") as file:
                print(os.getpid(), file=file)
            if audio.id == "test13":
                if self.how == "raises": raise ValueError("out of ideas")
                if self.how == "segfaults": ctypes.string_at(0)
                if self.how == "exits": os._exit(7)
                if self.how == "quits": sys.exit(0)
                if self.how == "hangs":
                    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
                    with open("pids", "a") as file:
                        print(child.pid, file=file)
                    open("hanging", "w").close()
                    time.sleep(600)
                if self.how == "grows": held = [(np.ones(10**7), time.sleep(0.02)) for _ in range(40)]
                if self.how == "nonsense": return "speech"
                if self.how == "overhangs": return Timeline([(0, 1000 * audio.duration, "sp")])
                if self.how == "nan": return Timeline([(0, float("nan"), "sp")])
            print("chatter"); os.write(1, b"native chatter")
            return Timeline([(0, audio.duration, "sp")])

    @dataclass(frozen=True)
    class Untrainable:
        def fit(self, examples):
            raise RuntimeError("no luck")

    @hookimpl
    def earmark_segmenters():
        print("chatter in a hook")
        hows = "raises segfaults exits quits hangs grows nonsense overhangs nan prints".split()
        return {how: Misbehaving(how) for how in hows} | {"untrainable": Untrainable()}
"""
CAUSES = {
    "raises": "ValueError: out of ideas",
    "segfaults": "The worker process died",
    "exits": "The worker process died",
    "quits": "SystemExit",
    "hangs": "timeout of 5 s",
    "grows": "over the limit of 500 MB",
    "nonsense": "must return Timeline",
    "overhangs": "but the audio lasts 48 s",
    "nan": "not a finite number",
    "untrainable": "RuntimeError: no luck",
}


def survivors(patience_s=10):
    def alive(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    pids, deadline = set(map(int, Path("pids").read_text().split())), time.monotonic() + patience_s
    while any(map(alive, pids)) and time.monotonic() < deadline:
        time.sleep(0.05)
    return list(filter(alive, pids))


def test_each_failure_is_stored_and_the_rest_finish(corpus, cold_cache):
    systems = [part for name in [*CAUSES, "prints"] for part in ("-s", name)]
    limits = ["--timeout", 5, "--max-memory", 500, "--jobs", 2]
    rows = cli_json("run", corpus, "--plugin", write_plugin(PLUGIN), *systems, *limits, status=1)
    assert not survivors(patience_s=1)
    assert (rows[0]["system"], rows[0]["status"], rows[0]["rank"]) == ("prints", "ok", 1)
    failed = {row["system"]: row for row in rows[1:]}
    for name, cause in CAUSES.items():
        row = failed[name]
        assert (row["status"], row["ser"], row["rank"]) == ("failed", None, None)
        assert row["failed_on"] == (None if name == "untrainable" else "test13")
        assert cause in row["error"]
    for name in ("raises", "segfaults", "hangs"):
        assert failed[name]["error"].startswith("plugin.py, line ")
    assert "out of ideas" in cli("show", "raises").stdout
    assert str(Path.cwd()).encode() not in Path("registry.db").read_bytes()


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send these signals to one process")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_no_worker_outlives_its_campaign(corpus, cold_cache, name):
    command = [*EARMARK, "run", corpus, "--plugin", write_plugin(PLUGIN), "-s", "hangs"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as campaign:
        while not Path("hanging").exists():
            assert campaign.poll() is None
            time.sleep(0.05)
        campaign.send_signal(getattr(signal, name))
        assert "Traceback" not in campaign.communicate(timeout=30)[1]
    assert not survivors()


def test_an_outside_command_competes_and_is_measured(corpus, cold_cache):
    write(
        "my tool.py",
        """
        import sys, time
        held = bytearray(b"x") * 300_000_000
        while time.process_time() < 0.3:
            pass
        assert sys.argv[3] == "$(touch hacked); *"
        open(sys.argv[2], "w").write("0\\t48\\tvoice\\n")
        print(time.process_time(), file=open("spent", "a"), flush=True)
        """,
    )
    write(
        "c.toml",
        f"""
        [[systems]]
        name = "tool"
        command = ['{sys.executable}', "my tool.py", "{{audio}}", "{{output}}", "$(touch hacked); *"]
        format = "audacity"
        layers = ["sp"]
        map = {{ voice = "sp" }}
        [[systems]]
        name = "broken"
        command = ['{sys.executable}', "-c", "raise SystemExit('no licence')", "{{audio}}", "{{output}}"]
        """,
    )
    tool, broken = cli_json("run", "c.toml", corpus, "--layers", "sp", status=1)
    assert (tool["kind"], tool["covers"], tool["miss"]) == ("command", ["sp"], 0)
    spent = sum(map(float, Path("spent").read_text().split()))
    assert tool["cpu_s"] > 0.9 * spent and tool["peak_mb"] > 300
    assert "no licence" in broken["error"]
    assert "tool (command)" in cli("leaderboard").stdout
    assert not Path("hacked").exists()


def test_a_worker_that_holds_a_large_model_is_kept(corpus, cold_cache):
    write_plugin("""
        held = []
        @dataclass(frozen=True)
        class Large:
            def segment(self, audio):
                if not held:
                    held.append(np.ones(45_000_000))
                    time.sleep(1.1)
                with open("pids", "a") as file:
                    print(os.getpid(), file=file)
                return Timeline()
        @hookimpl
        def earmark_segmenters():
            return {"large": Large()}
    """)
    [row] = cli_json("run", corpus, "--plugin", "plugin.py", "-s", "large", "--jobs", 1)
    assert len(set(Path("pids").read_text().split())) == 1 and row["peak_mb"] > 360
