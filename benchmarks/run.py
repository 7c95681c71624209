"""Run the benchmarks and print each figure beside its peer's: `python benchmarks/run.py [NAME...]`."""

import compileall
import importlib
import os
import sys
import tempfile
import warnings
from pathlib import Path

from harness import Figure


def row(figure: Figure) -> str:
    peer = "" if figure.theirs is None else f"{figure.peer}: {figure.theirs:.3g} ({figure.theirs / figure.ours:.1f}×)"
    floor, call = ("" if value is None else f"{value:.3g}" for value in (figure.floor, figure.call))
    target = f"{figure.speedup:g}×" if figure.speedup else f"≤ {figure.limit:g}" if figure.limit else ""
    verdict = {True: ", met", False: ", MISSED", None: ""}[figure.met]
    return f"| {figure.work} | {figure.ours:.3g} {figure.unit} | {call} | {peer} | {floor} | {target}{verdict} |"


def main(names: list[str]) -> int:
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"):
        os.environ[variable] = "1"
    known = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
    if unknown := set(names) - set(known):
        sys.exit(f"No benchmark {', '.join(sorted(unknown))}. Choose from: {', '.join(known)}")
    for package in ("core", "plugins", "scorer"):  # as pip does for the peers, and for a wheel
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)
    warnings.simplefilter("ignore")
    missed = False
    print("| Work | Earmark | In Python | Peer | Floor | Target |\n|---|---|---|---|---|---|")
    for name in names or known:
        with tempfile.TemporaryDirectory() as work:
            os.environ["EARMARK_CACHE"] = str(Path(work, "cache"))
            for figure in importlib.import_module(f"bench_{name}").figures(Path(work)):
                print(row(figure), flush=True)
                missed |= figure.met is False
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
