"""Label files from other tools and for them, held to those tools where a test can run them."""

import json
import subprocess
from pathlib import Path

import pytest
from pytest import approx

from earmark_scorer import InputError, Timeline, read_labels, score, write_labels
from support import SHARED, rttm, write


def textgrid(*intervals, tier="speech", count=None):
    head = (
        f'File type = "ooTextFile"\nObject class = "TextGrid"\n\nxmin = {intervals[0][0]}\nxmax = 30\ntiers? <exists>\n'
    )
    head += (
        f'size = 1\nitem []:\nitem [1]:\nclass = "IntervalTier"\nname = "{tier}"\nxmin = {intervals[0][0]}\nxmax = 30\n'
    )
    parts = (
        f'intervals [{at}]:\nxmin = {a}\nxmax = {b}\ntext = "{text}"\n' for at, (a, b, text) in enumerate(intervals, 1)
    )
    return f"{head}intervals: size = {count or len(intervals)}\n{''.join(parts)}"


RAVEN = "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\t"
FILES = {
    "negative.TextGrid": (textgrid((-2, 10, "speech"), (10, 30, "")), [(0, 10, "sp")]),
    "exponent.TextGrid": (textgrid((0, "6.25e-05", ""), ("6.25e-05", 30, "speech")), [(0.0000625, 30, "sp")]),
    "non-speech.TextGrid": (
        textgrid((0, 10, "speech"), (10, 20, "non-speech"), (20, 30, "speech")),
        [(0, 10, "sp"), (20, 30, "sp")],
    ),
    "words.TextGrid": (textgrid((0, 10, "yes"), (10, 30, "no")), [(0, 10, "sp"), (10, 30, "sp")]),
    "negative.rttm": ("SPEAKER show 1 -0.01 10.01 <NA> <NA> sp <NA> <NA>\n", [(0, 10, "sp")]),
    "starred.rttm": ("SPEAKER a 1 0.00* 10.00* <NA> <NA> sp <NA> <NA>\n", [(0, 10, "sp")]),
    "raven.txt": (
        f"{RAVEN}Begin File\tFile Offset (s)\tAnnotation\n2\tSpectrogram 1\t1\t63\t69\ttwo.wav\t3\tmusic\n",
        [(3, 9, "mu")],
    ),
    "audioset.tsv": (
        "segment_id\tstart_time_seconds\tend_time_seconds\tlabel\tpresent\nc\t0\t1\tdog\tPRESENT\nc\t1\t2\tdog\tNOT_PRESENT\n",
        [(0, 1, "dog")],
    ),
    "audition.csv": (
        "Name\tStart\tDuration\tTime Format\tType\tDescription\nspeech\t0:00.000\t0:10.000\tdecimal\tCue\t\n"
        "music\t0:10.000\t1:05.500\tdecimal\tCue\t\n",
        [(0, 10, "sp"), (10, 75.5, "mu")],
    ),
    "elan.txt": ("sound\t\t00:00:01.500\t1.5\t00:00:04.000\t4.0\t00:00:02.500\t2.5\tspeech\n", [(1.5, 4, "sp")]),
    "studio.json": (
        '[{"id": 1, "audio": "a.wav", "label": [{"start": 1, "end": 5, "labels": ["Speech"]}]}]',
        [(1, 5, "sp")],
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_it_is_read_as_its_tool_means_it(name):
    text, records = FILES[name]
    assert [list(timeline) for timeline in read_labels(write(name, text)).timelines.values()] == [records]


def test_a_cut_textgrid_is_refused():
    with pytest.raises(InputError, match=r"a\.TextGrid, line \d+: .*ends where"):
        read_labels(write("a.TextGrid", textgrid((0, 10, "speech"), (10, 20, "speech"), count=3)))


@pytest.mark.parametrize(
    ("name", "text", "advice", "options"),
    [
        (
            "a.segments",
            "a-1 a 1 5\n",
            "--columns skip,recording,start,end --label sp",
            {"columns": "skip,recording,start,end", "label": "sp"},
        ),
        (
            "a.txt",
            f"{RAVEN}Species\n1\tSpectrogram 1\t1\t1\t5\tspeech\n",
            "--columns label=Species",
            {"columns": "label=Species"},
        ),
        ("a.json", '[{"start": 1, "end": 5}]', "--label sp", {"label": "sp"}),
        ("a.csv", "9,1,sp\n", "--columns start,duration,label", None),
    ],
)
def test_a_refusal_shows_the_options_that_read_the_file(name, text, advice, options):
    with pytest.raises(InputError, match=advice):
        read_labels(write(name, text))
    expected = [(1, 5, "sp")] if options else [(9, 10, "sp")]
    assert list(read_labels(name, **options or {"columns": "start,duration,label"}).timelines["a"]) == expected


def test_channels_are_scored_apart():
    reference = write("ref.rttm", rttm("a", (0, 10, "sp")) + rttm("a", (10, 20, "sp"), channel=2))
    output = write("out.rttm", rttm("a", (0, 10, "sp"), channel=2) + rttm("a", (10, 20, "sp")))
    assert score(reference, output, uem=write("a.uem", "a 1 0 20\na 2 0 20\n"), collar_s=0).value("ser") == 200


OVERLAPPING = {"show": Timeline([(1, 6, "sp"), (4, 9.5, "mu"), (12, 13, "<b>&=;")])}


def test_a_flat_timeline_has_no_overlap_and_names_its_silence():
    [file] = write_labels("a.csv", OVERLAPPING, format="flat")
    rows = [line.split("\t") for line in file.read_text().splitlines()[1:6]]
    assert [(float(start), float(end)) for _, start, end in rows] == [(0, 1), (1, 4), (4, 6), (6, 9.5), (9.5, 12)]
    assert [label for label, _, _ in rows] == ["silence", "speech", "speech+music", "music", "silence"]


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in FILES if name.endswith("TextGrid")])
def test_praat_finds_the_same_times(name):
    import parselmouth
    from parselmouth.praat import call

    grid = parselmouth.read(str(write(name, FILES[name][0])))
    places = range(1, call(grid, "Get number of intervals", 1) + 1)
    labelled = [at for at in places if call(grid, "Get label of interval", 1, at) not in ("", "non-speech")]
    times = [max(call(grid, f"Get {edge} time of interval", 1, at), 0) for at in labelled for edge in ("start", "end")]
    assert [time for record in read_labels(name).timelines[Path(name).stem] for time in record[:2]] == times


@pytest.mark.slow
@pytest.mark.parametrize("command", ["Save as text file", "Save as short text file"])
def test_praat_reads_ours_and_we_read_what_it_saves(command):
    import parselmouth
    from parselmouth.praat import call

    timeline = Timeline([(1, 6, "sp"), (4, 9.5, "mu"), (12, 13, 'señal "x"')])
    call(
        parselmouth.read(str(write_labels("a.TextGrid", {"a": timeline})[0])),
        command,
        str(Path("b.TextGrid").absolute()),
    )
    assert sorted(read_labels("b.TextGrid").timelines["b"]) == list(timeline)


@pytest.mark.slow
def test_pympi_reads_ours_and_we_read_what_it_saves():
    import pympi

    document = pympi.Eaf(write_labels("show.eaf", OVERLAPPING)[0])
    found = [one[:2] for tier in document.get_tier_names() for one in document.get_annotation_data_for_tier(tier)]
    assert sorted(found) == [(1000, 6000), (4000, 9500), (12000, 13000)]
    document.to_file("again.eaf")
    assert sorted(read_labels("again.eaf").timelines["again"]) == list(OVERLAPPING["show"])


def probe(file, *options):
    return json.loads(subprocess.check_output(["ffprobe", "-v", "error", "-of", "json", *options, file]))


@pytest.mark.slow
def test_ffprobe_reads_chapters_and_cues():
    chapters = probe(write_labels("a.ffmeta", OVERLAPPING)[0], "-show_chapters")["chapters"]
    assert [float(one["start_time"]) for one in chapters] == approx([0, 1, 4, 6, 9.5, 12])
    assert [one["tags"]["title"] for one in chapters[2::3]] == ["speech+music", "<b>&=;"]
    cues = probe(write_labels("a.vtt", OVERLAPPING)[0], "-show_packets")["packets"]
    assert len(cues) >= 3 and float(cues[0]["pts_time"]) == 1 and "<b>" not in Path("a.vtt").read_text()


@pytest.mark.shared
def test_a_table_of_durations_equals_its_truth():
    folder = SHARED / "faults" / "labels"
    found = read_labels(folder / "muspeak.csv", columns="start,duration,label").timelines["muspeak"]
    assert found == read_labels(folder / "muspeak_truth.txt").timelines["muspeak_truth"]
