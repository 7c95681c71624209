"""The registry file: never harmed, never revealing, and carried forward by migrations."""

import getpass
import socket
import sqlite3
from contextlib import closing
from pathlib import Path, PureWindowsPath

import pytest

from earmark import EarmarkError, InputError, leaderboards, remove_runs, submit
from earmark.registry import connect, schema
from support import cli, cli_json, write


def add(name="a", registry="registry.db", records=1):
    lines = "".join(f"{at}\t{at + 1}\tsp\n" for at in range(records))
    return submit(name, write("hyp/x.txt", lines), write("x.txt", "0\t10\tsp\n"), registry)


def sql(statement, path="registry.db"):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement).fetchall()


@pytest.mark.parametrize("kind", ["text", "foreign", "newer"])
def test_a_file_that_is_not_ours_is_refused_untouched(corpus, kind):
    if kind == "text":
        write("registry.db", "my notes\n" * 50)
    elif kind == "foreign":
        sql("CREATE TABLE runs (x)")
    else:
        add(), sql("PRAGMA user_version = 99")
    before = Path("registry.db").read_bytes()
    for command in (["leaderboard"], ["run", corpus, "-s", "neural"]):
        assert "registry.db: is " in cli(*command, status=2).stderr
    assert Path("registry.db").read_bytes() == before


def test_an_empty_registry_says_what_to_run():
    assert "earmark demo" in cli("leaderboard").stderr
    assert cli_json("leaderboard") == []
    assert not Path("registry.db").exists()


def test_it_holds_the_figures_and_nothing_of_this_machine(corpus):
    [row] = cli_json("run", corpus, "-s", "hmm", "--set", "gaussians=2")
    names = [*schema.STORED_METRICS, "features_s", "segmentation_s", "train_s", "peak_mb"]
    assert sql(f"SELECT {', '.join(names)} FROM runs") == [tuple(row[name] for name in names)]
    before = Path("registry.db").read_bytes()
    for private in (str(corpus.parent), str(Path.cwd()), f'"{socket.gethostname()}"', f"/{getpass.getuser()}"):
        assert private.encode() not in before
    cli("leaderboard", "--collar", 0), cli("show", "hmm"), cli("report")
    assert Path("registry.db").read_bytes() == before


def test_a_full_disk_leaves_it_sound(monkeypatch):
    add()
    opened = connect._open

    def cramped(path, write):
        database = opened(path, write)
        database.execute("PRAGMA max_page_count = 1")  # SQLite raises this to the pages in use
        return database

    with monkeypatch.context() as patch, pytest.raises(EarmarkError, match="full"):
        patch.setattr(connect, "_open", cramped)
        add("b", records=5000)
    assert sql("PRAGMA integrity_check") == [("ok",)] and sql("SELECT system FROM runs") == [("a",)]
    assert add("b", records=5000).id == 2


def test_a_reference_tables_absolute_ids_are_not_stored():
    table = "file,start,end,label\n/home/someone/audio/a.wav,0,10,sp\n/home/someone/audio/b.wav,0,9,mu\n"
    run = submit("copy", write("out.csv", table), write("ref.csv", table))
    assert run.figures["ser"] == 0 and b"someone" not in Path("registry.db").read_bytes()


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE outputs SET tally = replace(tally, '[', '{') WHERE run = 1",
        "UPDATE outputs SET tally = replace(tally, '8', '7') WHERE run = 1",
        "DELETE FROM outputs WHERE run = 1",
        "UPDATE runs SET parameters = '{' WHERE id = 1",
    ],
)
def test_a_damaged_run_is_named_and_can_be_removed(damage):
    add("a"), add("b"), sql(damage)
    with pytest.raises(InputError, match=r"run 1 .* is damaged.*earmark remove '#1'"):
        leaderboards()
    remove_runs("#1")
    assert [row.label for row in leaderboards()[0].rows] == ["b"]


def test_a_damaged_timeline_is_never_scored():
    add(), sql("UPDATE outputs SET timeline = replace(timeline, '1.0', '7.0')")
    with pytest.raises(InputError, match="is damaged"):
        leaderboards(collar_s=0)


def test_a_windows_share_gives_a_uri_with_no_authority():
    assert connect.make_uri(PureWindowsPath(r"\\nas\audio\my runs.db"), "ro").startswith(
        "file:////nas/audio/my%20runs.db"
    )
