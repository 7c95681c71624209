"""`score` and `convert` on 160 h and on ten times that, as whole processes, beside two other scorers."""

import subprocess
import sys
from pathlib import Path

import earmark
from harness import EARMARK, SHARED, Figure, both_ways, process_seconds, wall_seconds

PYANNOTE = """
import sys
from pyannote.database.util import load_rttm, load_uem
from pyannote.metrics.identification import IdentificationErrorRate
references, systems, regions = load_rttm(sys.argv[1]), load_rttm(sys.argv[2]), load_uem(sys.argv[3])
metric = IdentificationErrorRate(collar=2)
for name, reference in references.items():
    metric(reference, systems[name], uem=regions[name])
print(abs(metric))
"""


def pair(folder, hours):
    script = SHARED / "annotations" / "make_pair.py"
    subprocess.run(
        [sys.executable, script, folder, f"--hours={hours}", f"--files={hours * 15 // 16}"],
        check=True,
        capture_output=True,
    )
    return folder / "ref.rttm", folder / "hyp.rttm", folder / "all.uem"


def figures(work):
    reference, system, uem = files = pair(work / "usual", 160)
    ours = process_seconds([EARMARK, "score", reference, system, "--uem", uem])
    spyder = [Path(sys.executable).with_name("spyder"), reference, system, "--uem", uem, "--collar", 1]
    call = wall_seconds(lambda: earmark.score(reference, system, uem=uem).summary())
    yield Figure("`score`, 160 h", ours, "s", "spy-der", process_seconds(spyder), speedup=3, call=call)
    theirs = process_seconds([sys.executable, "-c", PYANNOTE, *files], repeats=1)
    yield Figure("`score`, 160 h", ours, "s", "pyannote.metrics", theirs, speedup=50)
    yield converting("160 h", reference, table := work / "a.csv")
    yield scoring("160 h, CSV references", table, system, uem)

    tenfold = pair(work / "tenfold", 1600)
    yield (large := scoring("1,600 h", *tenfold, limit=round(10 * ours, 1)))
    yield Figure("`earmark.score()`, 1,600 h", large.call, limit=round(12 * call, 1))
    yield converting("1,600 h", tenfold[0], table)


def scoring(size, reference, system, uem, limit=None):
    job = ["score", reference, system, "--uem", uem], lambda: earmark.score(reference, system, uem=uem).summary()
    return both_ways(f"`score`, {size}", *job, repeats=2, limit=limit)


def converting(size, source, target):
    job = ["convert", source, target, "--force"], lambda: earmark.convert(source, target, overwrite=True)
    return both_ways(f"`convert` to CSV, {size}", *job, repeats=2)
