"""Pairing files and recordings, and the `score` command."""

import csv
import subprocess
import sys

import pytest
from pytest import approx

from earmark_scorer import EarmarkWarning, InputError, score
from support import cli, cli_json, write, write_plugin

HEADER = "recording,start,end,label\n"


def pooled(reference, system, **options):
    return score(write("r.csv", HEADER + reference), write("s.csv", HEADER + system), collar_s=0, **options).to_json()


def test_the_total_is_pooled_and_no_mean_of_rates():
    found = pooled("a,0,90,sp\nb,0,10,sp\n", "a,0,90,sp\nb,0,10,mu\n")
    assert (found["ser"], found["recordings"]["b"]["ser"]) == (10, 100)


def test_a_missing_output_is_all_missed():
    with pytest.warns(EarmarkWarning, match="nothing for 'b'"):
        assert pooled("a,0,10,sp\nb,0,10,sp\n", "a,0,10,sp\n")["miss"] == 50
    with pytest.warns(EarmarkWarning, match="nothing for 'a'"):
        assert pooled("a,0,10,sp\n", "")["miss"] == 100


def test_an_extra_output_counts_only_if_the_uem_has_it():
    with pytest.warns(EarmarkWarning, match="'b'; left out"):
        assert pooled("a,0,10,sp\n", "a,0,10,sp\nb,0,5,sp\n")["ser"] == 0
    assert (
        pooled("a,0,10,sp\n", "a,0,10,sp\nb,0,5,sp\n", uem=write("u.uem", "a 1 0 10\nb 1 0 9\n"))["false_alarm"] == 50
    )


def test_a_dot_in_an_id_leaves_the_uem_on():
    assert pooled("a.b,0,10,sp\n", "a.b,0,4,sp\n", uem=write("u.uem", "a.b 1 0 5\n"))["miss"] == 20


def test_an_empty_reference_gives_times_and_no_rates():
    found = pooled("", "a,0,4,sp\n")
    assert (found["ser"], found["false_alarm_seconds"]) == (None, 4)


def test_ids_with_nothing_in_common_are_shown():
    with pytest.raises(InputError, match=r"no recording id in common.*'a'.*'b'"):
        pooled("a,0,1,sp\n", "b,0,1,sp\n")
    with pytest.raises(InputError, match="the UEM has 'c'"):
        pooled("a,0,1,sp\n", "a,0,1,sp\n", uem=write("u.uem", "c 1 0 1\n"))


def test_a_typo_is_named():
    with pytest.warns(EarmarkWarning, match="'speach'.*--map"):
        assert pooled("a,0,10,sp\n", "a,0,10,speach\n")["confusion"] == 100
    assert pooled("a,0,10,sp\n", "a,0,10,speach\n", mapping={"speach": "sp"})["ser"] == 0


def test_noscore_time_is_left_out():
    write("r.rttm", "SPEAKER a 1 0 10 <NA> <NA> sp <NA>\nNOSCORE a 1 5 5 <NA> <NA> <NA> <NA>\n")
    assert score("r.rttm", write("a.txt", "0\t4\tsp\n"), collar_s=0).to_json()["miss"] == 20


def test_folders_in_mixed_formats():
    write("ref/a.txt", "0\t10\tspeech\n"), write("ref/b.lab", "0.0 10.0 music\n"), write("ref/README.txt", "notes")
    write("hyp/all.csv", HEADER + "a,0,10,sp\nb,0,5,mu\n")
    assert cli_json("score", "ref", "hyp", "--collar", 0)["ser"] == 25


def test_the_command_prints_tables_csv_and_a_plugins_metric():
    write("r.txt", "0\t10\t[red]x\n10\t30\tsp\n"), write("s.txt", "0\t10\t[red]x\n10\t20\tsp\n")
    write_plugin("@hookimpl\ndef earmark_metrics():\n    return {'pairs': lambda tally: len(tally.seconds)}\n")
    shown = cli("score", "r.txt", "s.txt", "--plugin", "plugin.py").stdout
    assert all(text in shown for text in ("±1 s", "86.7 % of the time", "34.6", "[red]x", "pairs", "Confusion"))
    assert max(map(len, shown.splitlines())) <= 80
    rows = list(csv.DictReader(cli("score", "r.txt", "s.txt", "--csv").stdout.splitlines()))
    assert [(row["recording"], float(row["ser"])) for row in rows] == [("r", approx(900 / 26)), ("", approx(900 / 26))]


def test_bad_input_exits_with_2():
    assert "none.rttm" in cli("score", "none.rttm", "none.rttm", status=2).stderr


def test_scoring_loads_nothing_heavy():
    write("a.txt", "0\t5\tsp\n")
    command = [sys.executable, "-X", "importtime", "-m", "earmark", "score", "a.txt", "a.txt"]
    loaded = {
        line.split("|")[-1].strip()
        for line in subprocess.run(command, capture_output=True, text=True).stderr.split("\n")
    }
    assert "numpy" in loaded
    assert not loaded & {"sqlalchemy", "scipy", "numba", "onnxruntime", "soundfile"}
