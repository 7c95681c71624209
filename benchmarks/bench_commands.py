"""Start-up, and the small commands, as whole processes."""

import shutil

from harness import EARMARK, Figure, clear_cache, process_seconds


def figures(work):
    (labels := work / "a.txt").write_text("0\t10\tspeech\n")
    for command in (["--help"], ["plugins"], ["score", labels, labels]):
        yield Figure(f"`{command[0]}`", process_seconds([EARMARK, *command]), limit=0.3)
    new = [EARMARK, "new", "idea", "--in", work]
    yield Figure("`new`", process_seconds(new, before=lambda: shutil.rmtree(work / "idea", True)))
    yield Figure("`check hmm`", process_seconds([EARMARK, "check", "hmm"], repeats=2))
    yield Figure(
        "`demo`, cold cache", process_seconds([EARMARK, "demo", work / "demo"], repeats=1, before=clear_cache), limit=90
    )
    yield Figure("`cache`", process_seconds([EARMARK, "cache"]))
