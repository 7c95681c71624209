"""Label files as people save them: the right records, or a message with the file, the line and the cause."""

import csv
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark_scorer import FORMATS, InputError, Scoring, Timeline, convert, read_labels, read_uem, tally, write_labels
from support import write

TWO = [(0.5, 9.9, "sp"), (61.0, 75.25, "mu")]

CLEAN = {
    "nine.rttm": "SPEAKER a 1 0.5 9.4 <NA> <NA> sp <NA>\nSPEAKER a 1 61 14.25 <NA> <NA> mu <NA>\n",
    "untidy.rttm": "\ufeff;; note\r\nSPKR-INFO a 1 <NA> <NA> <NA> x sp <NA>\r\n\r\n"
    "speaker\ta 1 0,5 9,4 <NA> <NA> Speech <NA> <NA>\r\nSPEAKER  a 1 61 14,25 <NA> <NA> MUSIC <NA> <NA>",
    "commas.txt": "0,5\t9,9\tspeech\n\\\t100,0\t4000,0\n20\t30\t\n61\t75,25\tmusic\n",
    "seconds.lab": "0.5 9.9 sp\n61 75.25 mu\n",
    "htk.lab": "5000000 99000000 sp -12.5\n610000000 752500000 mu -3.25\n",
    "plain.csv": "0.5,9.9,sp\n61,75.25,mu\n",
    "spaced.csv": "0.5, 9.9, sp\n61, 75.25, mu\n",
    "label-first.csv": "sp,0.5,9.9\nmu,61,75.25\n",
    "any-order.csv": "Label,End,Notes,Start\nsp,9.9,fine,0.5\nmu,75.25,,61\n",
    "duration.tsv": "onset\tduration\tevent_label\n0.5\t9.4\tsp\n61\t14.25\tmu\n",
    "clock.csv": "start,end,class\n0:00.5,00:00:09.900,sp\n1:01,0:01:15.25,mu\n",
    "units.csv": "start_ms,End (ms),label\n500,9900,sp\n61000,75250,mu\n",
    "excel.csv": "sep=;\nShow 12;;\n;;\nStart time (s);End time (s);Label;\n0,5;9,9;sp;\n;;\n61;75,25;mu;\n",
    "two-headers.csv": "start,end,label\n(ms),(ms),\n500,9900,sp\n61000,75250,mu\nTotal,,\n",
    "quoted.csv": '"start","end","label"\n"0,5","9,9","sp"\n"61","75,25","mu"\n',
    "title.csv": "Labels of show 12\n\n0.5,9.9,sp\n# checked\n61,75.25,mu\n",
    "joined.csv": "start,end,label\n0.5,9.9,sp\nstart,end,label\n61,75.25,mu\n",
    "numbered.csv": ",id,start,end,label\n0,1,0.5,9.9,sp\n1,2,61,75.25,mu\n",
    "hash.txt": "# start end label\n0.5 9.9 sp\n61 75.25 mu\n",
    "scene.txt": "a.wav\tstreet\t0.5\t9.9\tsp\na.wav\tstreet\t61\t75.25\tmu\n",
    "triples.json": '[[0.5, 9.9, "sp"], [61, 75.25, "mu"]]',
    "wrapped.json": '{"model": "x", "segments": [{"start": 0.5, "end": 9.9, "label": "sp"},'
    '{"start": "1:01", "end": 75.25, "label": "mu"}]}',
}


@pytest.mark.parametrize("name", CLEAN)
def test_reads_the_right_records(name):
    [timeline] = read_labels(write(name, CLEAN[name])).timelines.values()
    assert list(timeline) == TWO


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "0\t1\tsp\n5\t2\tmu\n", r"a\.txt, line 2: the end, 2 s, is before the start"),
        ("a.csv", "start,end,label\n0,nan,sp\n", "line 2: a time is not a finite number"),
        ("a.csv", "0,1,sp\n2,inf,mu\n", "line 2: a time is not a finite number"),
        ("a.csv", "O.5,1.5,sp\n2,3,mu\n", "line 1: 'O.5' is not a time"),
        ("a.csv", "start,end,label\n1,9,9,sp\n", "line 2: expected 3 cells and found 4"),
        ("a.csv", "0,1,sp\n2,4,sp\n5,9,9,mu\n", "line 3: expected 3 cells"),
        ("a.csv", "1,5,9,9,sp\n", "line 1: cannot tell what the columns"),
        ("a.csv", "7,0,1,sp\n", "line 1: cannot tell what the columns"),
        ("a.csv", "start,onset,end,label\n0,0,1,sp\n", "line 1: .* could each be the start"),
        ("a.csv", "start,end,duration,label\n0,10,3,sp\n", "line 2: the end and the duration disagree"),
        ("a.csv", "start,end,speech,music\n0,1,1,0\n", "line 1: cannot tell which .* holds the labels"),
        ("a.csv", "von,bis,Klasse\n0,1,sp\n", "line 1: .* names no start and end column"),
        ("a.csv", 'start,end,label\n0,1,"sp\n2,3,mu\n', "line 2: a quotation mark"),
        ("a.csv", "file,start,end,label\nx,0,1,sp\n,2,3,mu\n", "line 3: the recording's id is missing"),
        ("a.tsv", "0\t5\tsp\n5\t1,234\tmu\n", "line 2: '1,234' could be 1.234 s or 1234 s"),
        ("a.tsv", "#DIV/0!\t5\tsp\n5\t9\tmu\n", "line 1: '#DIV/0!' is not a time"),
        ("a.lab", "0 500000 sp\n", "line 1: 500000 could be seconds or HTK"),
        ("a.txt", "some prose\nand more\n", "line 1: "),
        ("a.rttm", "SPEAKER my show 1 0 1 <NA> <NA> sp <NA>\n", "line 1: .*%20"),
        ("a.rttm", "\nSPEAKER a 1 3 -1 <NA> <NA> sp <NA>\n", "line 2: the duration, -1 s, is negative"),
        ("a.json", '[\n{"start": 0,}]', "line 2: this is not JSON"),
        ("a.json", '[[0, 1, "sp"], [3, 2, "mu"]]', "record 2: the end"),
        ("a.TextGrid", "File type", "no sound TextGrid"),
        ("a.xyz", "", "the suffix names no label format"),
    ],
)
def test_refuses_what_it_cannot_be_sure_of(name, text, message):
    with pytest.raises(InputError, match=message):
        read_labels(write(name, text))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_excels_and_windowss_encodings_are_read(encoding):
    Path("a.csv").write_text("recording;start;end;label\nInformación;0;1,5;música\n", encoding)
    assert read_labels("a.csv").timelines == {"Información": Timeline([(0, 1.5, "música")])}


@pytest.mark.parametrize("time", ["1,200.5", "1.200,5", "1 200,5", "20:00,5"])
def test_thousands_separators_before_a_decimal_mark(time):
    assert read_labels(write("a.tsv", f"1\t{time}\tsp\n")).timelines["a"].end == 1200.5


def test_a_clip_with_no_event_is_a_recording():
    found = read_labels(write("a.tsv", "filename\tonset\toffset\tevent_label\nx.wav\t\t\t\nNA\t0\t1\tNA\n")).timelines
    assert found == {"x.wav": Timeline(), "NA": Timeline([(0, 1, "NA")])}


def test_noscore_records_and_uems():
    labels = read_labels(
        write("a.rttm", "SPEAKER a.b 1 0 9 <NA> <NA> sp <NA>\nNOSCORE a.b 1 2 3 <NA> <NA> <NA> <NA>\n")
    )
    assert labels.unscored == {"a.b": [(2, 5)]}
    assert read_uem(write("a.uem", "; note\na.b 1 0 4\na.b 1 6 7,5\n")) == {"a.b": [(0, 4), (6, 7.5)]}


def test_words_in_a_tier_named_for_a_layer_mean_that_layer():
    write_labels("a.TextGrid", {"a": Timeline([(1, 2, "hello")])})
    write("a.TextGrid", Path("a.TextGrid").read_text().replace('name = "hello"', 'name = "Speech"'))
    assert list(read_labels("a.TextGrid").timelines["a"]) == [(1, 2, "sp")]


def test_csv_cells_never_become_formulas():
    timelines = {"=cmd()": Timeline([(0, 1, "@SUM(A1)")])}
    write_labels("a.csv", timelines)
    assert list(csv.reader(Path("a.csv").read_text().splitlines()))[1][::3] == ["'=cmd()", "'@SUM(A1)"]
    assert read_labels("a.csv").timelines == timelines


def test_convert_keeps_spellings_and_existing_files():
    write("a.txt", "0\t1\tMale\n")
    convert("a.txt", "a.csv")
    assert Path("a.csv").read_text() == "recording,start,end,label\na,0.000,1.000,Male\n"
    with pytest.raises(InputError, match="already there"):
        convert("a.txt", "a.csv", mapping={"male": "x"})


def test_an_id_cannot_climb_out_of_the_folder():
    [file] = write_labels("out/", {"x/../../y": Timeline([(0, 1, "sp")])}, format="audacity")
    assert file.parent == Path("out")
    assert list(read_labels("out").timelines) == ["x/../../y"]


awkward = st.sampled_from(
    ["NA", "my show", "a.b", "-x", "#1", "# a", "1", "1.5", "a,b", 'a"b', "a;b", "é", "%20", "=1", "start"]
)
names = (
    st.sampled_from(["sp", "mu", "no", "sp+mu"]) | awkward | st.text("ab \t\n,;|\"'%#1:.", min_size=1).filter(str.strip)
)
ticks = st.integers(0, 10**7).map(lambda tick: tick / 1000)
timelines = st.lists(st.tuples(ticks, ticks, names), max_size=6).map(
    lambda rows: Timeline((min(a, b), max(a, b), label) for a, b, label in rows)
)


@pytest.mark.parametrize("format", [name for name, one in FORMATS.items() if one.readable and name != "flat"])
@settings(max_examples=60)
@given(timeline=timelines, recording=awkward)
def test_writing_then_reading_gives_the_same_labelling(format, timeline, recording):
    with tempfile.TemporaryDirectory() as folder:
        [file] = write_labels(folder, {recording: timeline}, format=format)
        found = read_labels(file).timelines
    assert list(found) == [recording]
    assert all(due == given for due, given, _ in tally(timeline, found[recording], Scoring(0)))


pieces = (
    'SPEAKER NOSCORE <NA> a 0 1.5 1,5 -2 1e999 nan 1:02 start end label id \t \n , ; " [ ] { } : # \\ \0 ² ٣'.split(" ")
)


@pytest.mark.parametrize("suffix", [".rttm", ".txt", ".lab", ".csv", ".json", ".TextGrid", ".eaf", ".uem"])
@settings(max_examples=60)
@given(st.lists(st.sampled_from([*pieces, " ", " ", "\t", ","]), max_size=25), st.integers(0, 400), st.integers(0, 30))
def test_malformed_text_raises_only_the_scorers_error(suffix, parts, at, cut):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"a{suffix}")
        sound = "a 1 0 5\n" if suffix == ".uem" else write_labels(path, {"a": Timeline(TWO)})[0].read_text()
        at %= len(sound)
        for text in ("".join(parts), sound[:at] + "".join(parts[:3]) + sound[at + cut :]):
            path.write_text(text, "utf-8")
            try:
                (read_uem if suffix == ".uem" else read_labels)(path)
            except InputError as error:
                assert path.name in str(error)


@given(st.lists(st.from_regex(r"[0-9]{1,6}(\.[0-9]{0,9})?", fullmatch=True), min_size=1, max_size=5))
def test_rttm_times_are_the_nearest_floats(times):
    with tempfile.TemporaryDirectory() as folder:
        path = write(Path(folder, "a.rttm"), "".join(f"SPEAKER a 1 {time} 1 <NA> <NA> sp <NA>\n" for time in times))
        assert read_labels(path).timelines["a"].starts.tolist() == list(map(float, times))
