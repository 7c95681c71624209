"""The tally and the metrics, against hand-worked cases, a brute-force count and two peers."""

import re
import subprocess
from collections import Counter

import numpy as np
import pytest
from pytest import approx

from earmark_scorer import METRICS, Scoring, Tally, Timeline, error_times, label_times, stretches, tally, write_labels
from earmark_scorer.sweep import block_tallies
from support import random_timeline, write

NO_COLLAR = Scoring(0)


def figures(reference, system, scoring=NO_COLLAR, region=None):
    counted = tally(Timeline(reference), Timeline(system), scoring, region=region)
    return {name: metric(counted) for name, metric in METRICS.items()} | {"scored": counted.scored_seconds}


def test_worked_example():
    #      0    10   20   30   40
    # ref  sp   sp+mu sp+no mu
    # sys  sp   sp   sp+mu mu+no
    reference = [(0, 30, "sp"), (10, 20, "mu"), (20, 30, "no"), (30, 40, "mu")]
    found = figures(reference, [(0, 30, "sp"), (20, 40, "mu"), (30, 40, "no")])
    assert [found[name] for name in ("miss", "false_alarm", "confusion", "ser")] == approx([100 / 6] * 3 + [50])
    assert [found[f"fala_{name}"] for name in ("mu", "sm", "sp", "sn")] == [0, 200, 100, 100]
    assert (found["fala"], found["nist"], found["weighted"]) == (100, 50, 100)


def test_swapped_labels_are_all_wrong():
    assert figures([(0, 5, "sp"), (5, 9, "mu")], [(0, 5, "mu"), (5, 9, "sp")])["ser"] == 100


def test_false_alarms_count_before_and_after_the_reference():
    assert figures([(10, 20, "sp")], [(0, 25, "sp")])["false_alarm"] == 150


def test_a_label_that_overlaps_itself_counts_once():
    assert figures([(0, 10, "sp"), (5, 10, "speech")], [(0, 8, "sp"), (2, 10, "Male")])["ser"] == 0


def test_collars_lie_on_each_side_and_only_around_scored_layers():
    reference = [(10, 20, "sp"), (14, 16, "no")]
    assert figures(reference, [], Scoring(1), [(0, 30)])["scored"] == 22
    assert figures(reference, [], Scoring(1, ("sp",)), [(0, 30)])["scored"] == 26


def test_no_reference_time_leaves_rates_undefined_and_times_known():
    counted = tally(Timeline(), Timeline([(0, 4, "mu")]))
    assert {name for name, metric in METRICS.items() if metric(counted) is not None} == {"accuracy", "precision", "f1"}
    assert error_times(counted).false_alarm == 4


def test_precision_recall_and_f1():
    times = label_times(tally(Timeline([(0, 10, "sp")]), Timeline([(4, 12, "sp")]), NO_COLLAR))["sp"]
    assert (times.precision, times.recall, times.f1) == approx((75, 60, 200 / 3))


def brute_force(reference, system, collar_s, region):
    counts = Counter()
    edges = [edge for start, end, _ in reference for edge in (start, end)]
    for time in (np.arange(7000) + 0.5) / 100:
        if any(a <= time < b for a, b in region) and all(abs(time - edge) > collar_s for edge in edges):
            sides = (frozenset(label for a, b, label in side if a <= time < b) for side in (reference, system))
            counts[tuple(sides)] += 0.01
    return dict(counts)


@pytest.mark.parametrize("seed", range(12))
def test_agrees_with_a_brute_force_count(seed):
    rng = np.random.default_rng(seed)
    labels = ("sp", "mu", "no", "dog")
    reference, system = random_timeline(rng, labels=labels), random_timeline(rng, labels=labels)
    scoring, region = Scoring([0, 0.25, 1][seed % 3]), [(start, end) for start, end, _ in random_timeline(rng, count=3)]
    counted = tally(reference, system, scoring, region=region)
    assert counted.seconds == approx(brute_force(list(reference), list(system), scoring.collar_s, region))
    blocks = sum(block_tallies(reference, system, scoring, region, np.array([0, 7.5, 31.2, np.inf])), Tally())
    assert (blocks.seconds, blocks.collar_seconds) == (approx(counted.seconds), approx(counted.collar_seconds))
    listed = stretches(reference, system, scoring, region=region)
    assert sum(one.end - one.start for one in listed) == approx(counted.scored_seconds)


def test_many_labels_are_as_exact_as_three():
    reference = Timeline((at, at + 2, f"event{at}") for at in range(50))
    system = Timeline((at, at + 1, f"event{at}") for at in range(50))
    assert METRICS["miss"](tally(reference, system, NO_COLLAR)) == 50
    assert (
        sum(one.scored_seconds for one in block_tallies(reference, system, NO_COLLAR, None, np.r_[0, 9, np.inf])) == 51
    )


def test_agrees_with_pyannote():
    from pyannote.core import Annotation, Segment
    from pyannote.core import Timeline as Regions
    from pyannote.metrics.identification import IdentificationErrorRate

    def annotation(timeline):
        made = Annotation()
        for track, (start, end, label) in enumerate(timeline):
            made[Segment(start, end), track] = label
        return made

    rng = np.random.default_rng(0)
    for collar_s in [0, 0.25, 1] * 10:
        reference, system = (random_timeline(rng, overlapping=False) for _ in range(2))
        peer = IdentificationErrorRate(collar=2 * collar_s)
        theirs = peer(annotation(reference), annotation(system), uem=Regions([Segment(3, 57)]), detailed=True)
        ours = error_times(tally(reference, system, Scoring(collar_s), region=[(3, 57)]))
        assert ours == approx(
            [theirs[key] for key in ("total", "missed detection", "false alarm", "confusion")], abs=1e-6
        )


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(30))
def test_agrees_with_md_eval(seed):
    rng, collar_s = np.random.default_rng(seed), [0, 0.25, 1][seed % 3]
    reference, system = (random_timeline(rng, overlapping=False) for _ in range(2))
    # md-eval maps labels as suits the system best. A long correct record of each pins its mapping.
    pins = [(100 + 1000 * at, 1000 + 1000 * at, label) for at, label in enumerate(("sp", "mu", "no"))]
    for name, side in (("ref.rttm", reference), ("sys.rttm", system)):
        write_labels(name, {"a": Timeline([*side, *pins])})
    write("all.uem", "a 1 3 57\na 1 100 3000\n")
    command = f"sctk md-eval -r ref.rttm -s sys.rttm -u all.uem -c {collar_s}".split()
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    names = ("SCORED SPEAKER", "MISSED SPEAKER", "FALARM SPEAKER", "SPEAKER ERROR")
    theirs = [float(re.search(rf"{name} TIME =\s*([\d.]+)", printed)[1]) for name in names]
    theirs[0] -= 3 * (900 - 2 * collar_s)
    assert error_times(tally(reference, system, Scoring(collar_s), region=[(3, 57)])) == approx(theirs, abs=0.011)
