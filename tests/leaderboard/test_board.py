"""`leaderboard`, `compare`, `show`, `submit`, `export` and `remove`, on planted runs."""

import csv
import re

import pytest
from pytest import approx

from earmark import InputError, compare_runs, leaderboards, remove_runs, run_details, score, submit
from support import SHARED, cli, cli_json, write, write_plugin


def rows(**options):
    return {row["system"]: row for board in leaderboards(**options) for row in board.to_json()}


def test_ranks_ties_and_the_pareto_front(registry, nasty):
    found = rows(collar_s=0)
    assert list(found) == ["perfect", "twin", "deaf", nasty, "crashed"]
    assert [row["ser"] for row in found.values()] == [0, 0, approx(100 / 3), 100, None]
    assert [found[name]["rank"] for name in ("perfect", "twin", nasty, "crashed")] == [1, 1, 4, None]
    assert [name for name, row in found.items() if row["pareto"]] == ["perfect", "deaf"]
    assert [name for name, row in found.items() if row["other_cpu"]] == ["twin"]
    assert found["deaf"]["interval"][0] < 100 / 3 < found["deaf"]["interval"][1]


def test_sorting_filtering_and_layers(registry, nasty):
    assert list(rows(sort="xrt")) == ["deaf", nasty, "perfect", "twin", "crashed"]
    assert list(rows(sort="FALA", descending=True, systems=["p*", "deaf"])) == ["deaf", "perfect"]
    assert rows(layers=["speech"])["deaf"]["ser"] == 0
    with pytest.raises(InputError, match="Choose from: ser"):
        leaderboards(sort="wer")


def test_other_data_or_collars_make_other_boards(registry, corpus):
    submit("loose", corpus / "test", corpus, collar_s=0.25)
    submit("elsewhere", write("h/x.txt", "0\t9\tsp\n"), write("x.txt", "0\t10\tsp\n"))
    assert [len(board.rows) for board in leaderboards()] == [5, 1, 1]
    assert [len(board.rows) for board in leaderboards(collar_s=0.5, corpora=["toy"])] == [6]


def test_a_row_shows_its_newest_run_until_that_is_removed():
    write("x.txt", "0\t10\tsp\n")
    runs = [submit("a", write("h/x.txt", f"0\t{end}\tsp\n"), "x.txt", collar_s=0) for end in (9, 8, 7)]
    assert rows()["a"]["ser"] == approx(30)
    cli("remove", runs[-1].id)
    assert rows()["a"]["ser"] == approx(20)
    assert len(remove_runs("a")) == 2 and rows() == {}


def test_a_new_metric_scores_stored_runs(registry):
    write_plugin(
        "@hookimpl\ndef earmark_metrics():\n    return {'gaps': lambda t: sum(s for _, given, s in t if not given)}\n"
    )
    found = cli_json("leaderboard", "--plugin", "plugin.py", "--collar", 0, "--sort", "gaps")
    assert [row["gaps"] for row in found] == [12, 12, 24, 96, None]
    assert "gaps" in cli("leaderboard", "--plugin", "plugin.py").stdout


def test_names_stay_text_in_every_layout(registry):
    shown = cli("leaderboard", "--columns", "ser").stdout
    assert "=[b]<script>alert(1)</script>|_&%\\x1b[2J" in shown and "\x1b" not in shown
    assert r"=\[b\]\<script\>alert(1)\</script\>\|\_\&%" in cli("leaderboard", "--format", "markdown").stdout
    assert r"\textbar{}\_\&\%" in cli("leaderboard", "--format", "latex").stdout
    table = list(csv.DictReader(cli("leaderboard", "--format", "csv").stdout.splitlines()))
    assert table[3]["system"].startswith("'=[b]") and float(table[3]["ser"]) == 100


@pytest.mark.parametrize("command", [["leaderboard"], ["show", "deaf"], ["compare", "deaf", "twin"], ["plugins"]])
def test_every_view_fits_80_columns(registry, command):
    lines = cli(*command).stdout.splitlines()
    assert len(lines) > 8 and max(map(len, lines)) <= 80


def test_compare_finds_the_missing_music(registry):
    found = compare_runs("deaf", "perfect", collar_s=0, most=99).to_json()
    assert found["difference"] == approx(100 / 3) and found["interval"][0] < found["difference"]
    assert (found["layers"]["mu"], found["layers"]["sp"]) == ({"a": 100, "b": 0}, {"a": 0, "b": 0})
    assert sum(one["end"] - one["start"] for one in found["disagreements"]) == 48
    assert all("mu" in one["b"] and "mu" not in one["a"] for one in found["disagreements"])
    assert cli_json("compare", "perfect", "twin")["p"] == 1
    assert "failed" in cli("compare", "perfect", "crashed", status=2).stderr


def test_show_says_where_the_errors_are(registry):
    details = run_details("deaf", collar_s=0)
    assert {name for name, own in details.conditions.items() if own["wrong"]} == {"mu", "sp+mu", "mu+no", "sp+mu+no"}
    assert sum(own["ser_part"] for own in details.conditions.values()) == approx(100 / 3)
    strips = re.findall(r"(?:ref|sys)  ([·░▒▓█]+)", cli("show", "deaf", "--recording", "test13").stdout)
    assert strips[0] == strips[1] and "█" in strips[2] and set(strips[3]) == {"·"}
    assert "The systems are: perfect" in cli("show", "nobody", status=2).stderr


def test_an_ambiguous_name_lists_the_runs():
    for name in ("x", "y"):
        submit("a", write(f"h/{name}.txt", "0\t9\tsp\n"), write(f"{name}.txt", "0\t10\tsp\n"))
    with pytest.raises(InputError, match=r"1: a on x.*\n.*2: a on y"):
        run_details("a")
    assert run_details("a", corpus="y").run.id == run_details("2").run.id == 2


def test_exported_timelines_score_as_the_run_did(registry, corpus):
    cli("export", "deaf", "out", "--format", "textgrid")
    assert score(corpus / "test", "out").to_json()["ser"] == approx(rows()["deaf"]["ser"])
    assert "already there" in cli("export", "perfect", "out", "--format", "textgrid", status=2).stderr


def test_a_submission_that_skips_a_recording_misses_it(corpus):
    done = cli(
        "submit", "half", corpus / "test" / "test12.rttm", "--corpus", corpus, "--collar", 0, "--covers", "sp,mu"
    )
    assert "nothing for 'test13'" in done.stderr and "half (submitted, sp+mu only)" in done.stdout
    assert (rows()["half"]["miss"], rows()["half"]["xrt"]) == (50, None)


@pytest.mark.shared
def test_the_peers_outputs_score_as_published():
    audio = SHARED / "audio"
    published = re.findall(
        r"^\| (TVSM|YAMNet|ina|silero)[^|]*\|" + r" ([\d.]+) \|" * 4, (audio / "README.md").read_text(), re.MULTILINE
    )
    assert len(published) == 4
    for name, *figures in published:
        submit(name, audio / "newsmix-outputs" / f"{name.lower()}.rttm", audio / "newsmix")
        row, two = rows()[name], rows(layers=["sp", "mu"])[name]
        assert [f"{value:.1f}" for value in (row["ser"], two["ser"], row["fala"], row["nist"])] == figures


@pytest.mark.shared
def test_avaspeech_smad_is_ranked_with_no_audio():
    folder = SHARED / "annotations" / "avaspeech-smad"
    for name in ("inaspeechsegmenter", "synth-audio-seg"):
        cli("submit", name, folder / f"{name}.rttm", "--corpus", folder / "reference.rttm", "--uem", folder / "all.uem")
    assert [(row["rank"], round(row["ser"], 4)) for row in rows().values()] == [(1, 31.0663), (2, 37.769)]
    found = cli_json("compare", "inaspeechsegmenter", "synth-audio-seg")
    assert found["significant"] and found["resampled"] == "recordings"
