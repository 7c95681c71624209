"""A corpus means one thing, to `run`, `submit`, `score` and `corpus info` alike."""

import csv
import json
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from earmark import (
    EarmarkWarning,
    InputError,
    Timeline,
    corpus_info,
    export_run,
    leaderboards,
    load_campaign,
    load_corpus,
    score,
    submit,
)
from earmark_scorer import write_labels
from support import SHARED, cli, cli_json, noise, random_timeline, rows_of, rttm, write, write_audio

pytestmark = pytest.mark.filterwarnings("ignore::earmark.EarmarkWarning")


def test_the_map_applies_to_outputs_too():
    write("c/test/a.rttm", rttm("a", (0, 10, "voz"))), write("c/corpus.toml", 'map = { voz = "sp" }')
    assert submit("copy", shutil.copytree("c/test", "copy"), "c").figures["ser"] == 0


@pytest.mark.parametrize(
    ("word", "mapping"), [("pause", {"pause": "none"}), ("nonspeech", {}), ("non-speech", {}), ("silent", {})]
)
def test_a_label_of_no_layer_says_how_far_the_reference_goes(word, mapping):
    reference, output = write("a.txt", f"0\t10\tspeech\n10\t60\t{word}\n"), write("h/a.txt", "0\t20\tspeech\n")
    found = score(reference, output, mapping=mapping, collar_s=0)
    assert (found.total.scored_seconds, found.value("ser")) == (60, 100)


def test_advice_on_a_strange_label_is_harmless_and_can_be_pasted():
    with pytest.warns(EarmarkWarning, match="Only the reference") as caught:
        score(Timeline([(0, 9, "sp"), (9, 20, "dead air; $(x)")]), Timeline([(0, 9, "sp")]))
    assert shlex.quote("--map=dead air; $(x)=none") in str(caught[0].message)


def test_named_layers_mean_themselves():
    reference, swapped = (
        Timeline([(0, 10, one), (10, 20, other)]) for one, other in (("male", "female"), ("female", "male"))
    )
    assert score(reference, swapped, layers="male,female").value("ser") == 100
    assert score(reference, swapped).value("ser") == 0
    assert score(reference, swapped, layers="sp").scoring.layers == ("sp",)


def test_a_uem_leaves_out_what_it_does_not_list():
    reference = write("ref.rttm", rttm("dev", (0, 10, "sp")) + rttm("a", (0, 10, "sp")))
    for id_ in ("a", "audio/a.sph"):
        assert (
            score(reference, write("a.rttm", rttm("a", (0, 10, "sp"))), uem=write("u.uem", f"{id_} 1 0 10")).value(
                "ser"
            )
            == 0
        )


def test_a_uem_with_no_id_takes_its_files_name():
    write("c/test/a.rttm", rttm("a", (0, 10, "sp"))), write("c/test/a.uem", "<NA> 1 0 4\n")
    assert [(one.id, one.region) for one in load_corpus("c").splits["test"]] == [("a", [(0, 4)])]


def test_uems_that_disagree_are_refused():
    (
        write("c/test/a.rttm", rttm("a", (0, 10, "sp"))),
        write("c/test/a.uem", "a 1 0 4"),
        write("c/test/all.uem", "a 1 0 9"),
    )
    with pytest.raises(InputError, match=r"(?s)a\.uem.*all\.uem|all\.uem.*a\.uem"):
        load_corpus("c")


def test_training_never_gets_the_test_reference():
    (
        write_audio("c/one/a.wav", noise(2, 1)),
        write_audio("c/two/a.wav", noise(2, 2)),
        write("c/all.rttm", rttm("a", (0, 1, "sp"))),
    )
    write("c/corpus.toml", 'labels = "all.rttm"\nsplits = { train.audio = "one", test.audio = "two" }')
    with pytest.raises(InputError, match="'a' is in both"):
        load_corpus("c")


@pytest.mark.parametrize("header", ["label\n", "start,end,label\n", ""])
def test_an_output_of_only_a_header_has_no_events(header):
    write("ref/a.txt", "0\t10\tsp\n"), write("ref/b.txt", "0\t10\tsp\n")
    write("out/a.csv", header), write("out/b.csv", "start,end,label\n0,10,sp\n")
    assert submit("x", "out", "ref").figures["ser"] == 50


def test_an_empty_label_column_is_named():
    with pytest.raises(InputError, match=r"out\.csv.*'class'.*empty"):
        score(Timeline([(0, 1, "sp")]), write("out.csv", "start,end,class\n0,1,\n2,3,\n"))


def test_metadata_beside_the_labels_does_no_harm():
    (
        write_audio("c/test/show.wav", noise(2)),
        write("c/test/show.txt", "0\t1\tsp\n"),
        write("c/test/show.json", '{"title": "x"}'),
    )
    assert load_corpus("c").splits["test"][0].reference == Timeline([(0, 1, "sp")])


def test_a_campaign_file_in_capitals(corpus):
    campaign = load_campaign(write("CAMPAIGN.TOML", '[[systems]]\nname = "hmm"'), corpus, layers="sp")
    assert (len(campaign.entries), campaign.corpora[0].scoring.layers) == (1, ("sp",))


def test_a_flat_folder_is_a_test_split():
    write_audio("clips/a.wav", noise(2)), write("clips/a.txt", "0\t1\tspeech\n")
    assert [one.duration for one in load_corpus("clips").splits["test"]] == [2]


@pytest.mark.parametrize("seed", range(12))
def test_an_exported_run_scores_as_on_the_board(seed):
    rng = np.random.default_rng(seed)
    labels, aliases, layers = [
        (("voz", "mu", "no"), '{ voz = "sp" }', ["sp", "mu"]),
        (("sp", "mu", "no"), '{ sp = "mu", mu = "sp" }', ["sp", "mu", "no"]),
        (("male", "female", "applause", "pause"), '{ pause = "none" }', ["male", "female", "applause"]),
    ][seed % 3]
    ids = [f"r{at}" for at in range(rng.integers(1, 4))]
    references, outputs = ({id_: random_timeline(rng, labels=labels) for id_ in ids} for _ in range(2))
    write_labels("c/test/", references), write_labels("out.csv", outputs)
    settings = f"map = {aliases}\ncollar = {rng.choice([0, 0.25, 1])}\nlayers = {json.dumps(layers)}\n"
    if rng.random() < 0.6:
        write("c/all.uem", "".join(f"{id_} 1 {rng.integers(20)} {rng.integers(30, 70)}\n" for id_ in ids))
        settings += 'uem = "all.uem"'
    write("c/corpus.toml", settings)
    submit("x", "out.csv", "c")
    export_run("x", "exported", format=str(rng.choice(["rttm", "textgrid", "csv", "elan", "json"])))
    row = rows_of()["x"]
    for reference, output in (("c", "exported"), ("c/test", "exported"), ("c/test", "out.csv")):
        found = score(reference, output)
        assert [found.value(name) for name in ("ser", "f1")] == approx([row["ser"], row["f1"]])
    if "uem" in settings:
        assert corpus_info(load_corpus("c"))["splits"]["test"]["scored_seconds"] == approx(found.total.scored_seconds)


@pytest.fixture
def tagged():
    """`news` is labelled rightly, and half of `film` is missed. Each channel has both."""
    ids = {f"{genre}{at}": (genre, f"ch{at % 4}") for genre in ("news", "film") for at in range(8)}
    write_labels("c/refs/", dict.fromkeys([*ids, "spare"], Timeline([(0, 10, "sp")])))
    write(
        "c/tags.csv", "id,genre,channel\n" + "".join(f"{id_},{a},{b}\n" for id_, (a, b) in ids.items()) + "spare,x,y\n"
    )
    write("c/eval.txt", "\n".join(ids))
    splits = 'eval = { recordings = "eval.txt" }\nother = { recordings = ["spare"] }'
    write("c/corpus.toml", f'labels = "refs"\ntags = "tags.csv"\ncollar = 0\n[splits]\n{splits}')
    write_labels("out.csv", {id_: Timeline([(0, 10 if "news" in id_ else 5, "sp")]) for id_ in ids})
    submit("x", "out.csv", "c", split="eval")


def test_tags_break_every_view_down(tagged):
    rows = cli_json("leaderboard", "--by", "genre", "--split", "eval")
    assert [(row["group"], row["recall"]) for row in rows] == [({"genre": "film"}, 50), ({"genre": "news"}, 100)]
    groups = cli_json("score", "c", "out.csv", "--split", "eval", "--by", "genre")["groups"]
    assert (
        [one["ser"] for one in groups]
        == [one["ser"] for one in cli_json("show", "x", "--by", "genre")["groups"]]
        == [50, 0]
    )
    assert rows_of(where={"genre": "film", "channel": ["ch0", "ch1"]})["x"]["ser"] == 50
    table = list(csv.DictReader(cli("score", "c", "out.csv", "--split", "eval", "--csv").stdout.splitlines()))
    assert (len(table), float(table[-1]["recall_sp"])) == (17, 75)
    with pytest.raises(InputError, match="Choose from: genre, channel"):
        leaderboards(by="year")


def test_the_bootstrap_can_draw_whole_groups(tagged):
    by_recording, by_channel = (rows_of(resample=tag)["x"] for tag in (None, "channel"))
    assert by_recording["interval"][0] < 15 and by_channel["interval"] == approx([25, 25])


def test_corpora_can_be_ranked_as_one():
    for name, seconds, found in (("a", 10, 10), ("b", 30, 10)):
        submit("x", {name: Timeline([(0, found, "sp")])}, write(f"{name}.txt", f"0\t{seconds}\tsp\n"), collar_s=0)
    assert rows_of(pool=True)["x"]["ser"] == 50
    assert [board.rows[0].value("ser") for board in leaderboards(pool=True, by="corpus")] == approx([0, 200 / 3])


@pytest.mark.shared
def test_inagvad_gives_every_published_figure():
    shutil.copytree(SHARED / "annotations" / "inagvad", "inagvad", copy_function=shutil.copyfile)
    Path("inagvad").chmod(0o755)
    settings = 'layers = ["sp"]\ncollar = 0.15\nregion = "labelled"\ntags = "all.csv"\n'
    settings += '[splits.test]\nlabels = "references"\nrecordings = "testset.csv"'
    write("inagvad/corpus.toml", settings)
    expected = list(csv.DictReader(Path("inagvad/expected.tsv").read_text().splitlines(), delimiter="\t"))
    for name in {row["system"] for row in expected}:
        cli("submit", name, f"inagvad/outputs/{name}", "--corpus", "inagvad")
    rows = cli_json("leaderboard", "--by", "channel_category")
    found = {(row["system"], row["group"]["channel_category"]): row for row in rows}
    found |= {(row["system"], "all"): row["overall"] for row in rows}
    names = ("accuracy", "precision", "recall", "f1")
    for row in expected:
        assert [f"{found[row['system'], row['category']][name]:.2f}" for name in names] == [row[name] for name in names]
