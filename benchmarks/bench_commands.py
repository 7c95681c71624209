"""Start-up, and the small commands."""

import shutil

import earmark
from harness import EARMARK, Figure, both_ways, clear_cache, process_seconds


def figures(work):
    (labels := work / "a.txt").write_text("0\t10\tspeech\n")
    yield Figure("`--help`", process_seconds([EARMARK, "--help"]), limit=0.3)
    yield both_ways("`plugins`", ["plugins"], earmark.list_plugins, limit=0.3)
    yield both_ways(
        "`score`, 10 s", ["score", labels, labels], lambda: earmark.score(labels, labels).to_json(), limit=0.3
    )
    yield both_ways(
        "`new`",
        ["new", "idea", "--in", work],
        lambda: earmark.new_plugin("idea", work),
        before=lambda: shutil.rmtree(work / "idea", True),
    )
    yield both_ways("`check hmm`", ["check", "hmm"], lambda: earmark.check_plugin("hmm"), repeats=2)
    demo = process_seconds([EARMARK, "demo", work / "demo"], repeats=1, before=clear_cache)
    yield Figure("`demo`, cold cache", demo, limit=90)
    yield both_ways("`cache`", ["cache"], earmark.cache_usage)
