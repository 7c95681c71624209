"""What a paper needs of a campaign: decisions, vocabularies, rows, folds, seeds and fusion."""

import shutil
from collections import Counter
from pathlib import Path

import pytest
from pytest import approx

from earmark import (
    InputError,
    campaign_tables,
    compare_runs,
    leaderboards,
    load_campaign,
    load_plugins,
    new_plugin,
    run_campaign,
    run_details,
    segment,
    submit,
    train,
)
from earmark_scorer import convert
from support import cli, make_corpus, rows_of, rttm, write, write_plugin

pytestmark = [pytest.mark.usefixtures("cold_cache"), pytest.mark.filterwarnings("ignore::earmark.EarmarkWarning")]

PLUGIN = """
    def log(*words):
        with open("log", "a") as file:
            print(*words, file=file)

    def measure(audio):
        samples = audio.samples()
        halves = samples[: len(samples) // 8000 * 8000].reshape(-1, 8000)
        return np.abs(np.fft.rfft(halves))[:, [60, 131]] / 200

    @dataclass(frozen=True)
    class Model:
        heard: tuple
        scale: float
        def scores(self, audio):
            if audio.duration > 10:
                log("scores", audio.id, "heard" if audio.id in self.heard else "new")
            music = (measure(audio)[:, 1] > 0.3) * self.scale
            return Frames(music, 0.5, ("mu",))

    @dataclass(frozen=True)
    class Learner:
        scale: float = 0.9
        seed: int = 0
        def fit(self, examples):
            log("fit", *(audio.id for audio, _ in examples))
            return Model(tuple(audio.id for audio, _ in examples), self.scale * (self.seed != 2))

    @hookimpl
    def earmark_segmenters():
        return {"p": Learner()}
"""


def run(text, corpus, **options):
    write_plugin(PLUGIN)
    campaign = load_campaign(
        write("c.toml", f'plugins = ["plugin.py"]\nscoring.layers = ["mu"]\n{text}'), corpus, **options
    )
    runs = run_campaign(campaign, jobs=1)
    assert not any(one.error for one in runs), [one.error for one in runs]
    return campaign, runs


def take_log():
    lines = [line.split() for line in Path("log").read_text().splitlines()]
    write("log", "")
    return lines


def test_a_grid_of_decisions_trains_once_and_scores_once(corpus):
    _, runs = run(
        '[[systems]]\nname = "p"\ngrid = { threshold = [0.1, 0.3, 0.5, 0.7, 0.95], smooth_s = [0, 1, 2, 20] }', corpus
    )
    assert Counter(line[0] for line in take_log()) == {"fit": 1, "scores": 2}
    rows = rows_of()
    assert len(runs) == len(rows) == 20 and len({row["auc"] for row in rows.values()}) == 1
    assert (rows["p threshold=0.5 smooth_s=0.0"]["ser"], rows["p threshold=0.95 smooth_s=0.0"]["ser"]) == (0, 100)


def test_each_classs_threshold_is_chosen_on_dev():
    _, runs = run(
        '[select]\nthresholds = true\n[[systems]]\nname = "p"\nset.scale = 0.2',
        make_corpus("c", train=1, dev=1, test=1),
    )
    assert [(one.split, one.figures["ser"]) for one in runs] == [("dev", 100), ("test", 0)]
    assert 0 < runs[1].parameters["threshold.mu"] < 0.2


def test_seeds_make_one_row_and_the_luckiest_is_never_picked():
    entry = '[select]\n[[systems]]\nname = "p"\nseeds = [0, 1, 2]'
    run(entry, make_corpus("c", train=1, dev=1, test=1))
    [row] = rows_of(split="test").values()
    assert (row["label"], row["seeds"], row["ser"], row["spread"]) == (
        "p",
        [0, 1, 2],
        approx(100 / 3),
        approx(57.735, abs=1e-3),
    )


def test_folds_keep_a_group_together_and_make_one_row():
    make_corpus("c", train=4, test=0), write("c/corpus.toml", 'tags = "tags.csv"')
    write("c/tags.csv", "id,show\ntrain10,a\ntrain11,b\ntrain12,a\ntrain13,b\n")
    table = '[[tables]]\ntitle = "t"\nrows = ["show"]\nmetrics = ["recall"]'
    campaign, runs = run(f'[[systems]]\nname = "p"\n{table}', "c", folds=2, fold_by="show")
    lines = take_log()
    assert sorted(line[1:] for line in lines if line[0] == "fit") == [["train10", "train12"], ["train11", "train13"]]
    assert [line[2] for line in lines if line[0] == "scores"] == ["new"] * 4 and len(runs[0].tallies) == 4
    [pivot] = campaign_tables(campaign, runs)
    assert (pivot.rows, pivot.cells) == ([("a",), ("b",), ("Overall",)], [[100]] * 3)


def test_fusion_reuses_its_members_and_learns_only_from_unheard_audio(corpus):
    _, [member] = run('[[systems]]\nname = "p"\nset.scale = 0.3', corpus)
    take_log()
    _, [mean] = run('[[systems]]\nname = "fusion"\nset.members = ["p(scale=0.3)", "neural"]', corpus)
    assert take_log() == [] and mean.cpu_s > member.cpu_s
    _, [learnt] = run('[[systems]]\nname = "fusion"\nset = { members = ["p(scale=0.3)"], method = "learn" }', corpus)
    assert [line[2] for line in take_log() if line[0] == "scores"] == ["new"] * 2
    assert (member.figures["ser"], learnt.figures["ser"]) == (100, 0)
    model = train(
        "fusion", corpus, "f.model", plugins=["plugin.py"], settings={"members": "p(scale=0.3)", "method": "learn"}
    )
    found = segment(corpus / "test" / "test12.wav", model=model, plugins=["plugin.py"])
    assert [one for one in found if one[2] == "mu"] == [
        one for one in learnt.score.cases[0].output.timeline if one[2] == "mu"
    ]


def test_male_and_female_are_learnt_and_a_swap_is_wrong():
    make_corpus("c"), write("c/corpus.toml", 'layers = ["male", "female", "music"]')
    for file in Path("c").glob("*/*.rttm"):
        convert(file, file, mapping={"sp": "male", "no": "female", "mu": "music"}, overwrite=True)
    settings = {"gaussians": 8, "context_s": 2, "hmm.variance_floor": 0.05, "smooth_s": 1}
    plugins = [new_plugin("mine", loose=True)]
    run_campaign(load_campaign("c", systems=["bk-primary", "hmm", "mine"], plugins=plugins, settings=settings), jobs=1)
    swapped = submit("swapped", "c/test", "c", mapping={"male": "female", "female": "male"})
    assert [row["ser"] < 15 for row in rows_of().values()] == [True] * 3 + [False]
    assert swapped.figures["confusion"] == approx(100 / 3, abs=5) and swapped.figures["fala"] is None
    assert "FALA" not in cli("leaderboard").stdout + cli("show", "hmm").stdout


def test_a_metric_that_counts_segments_ranks_highest_first(corpus):
    write_plugin("""
        class Segments:
            higher_is_better = True
            def components(self, reference, output, region):
                return {"found": len(output), "seconds": sum(end - start for start, end in region)}
            def value(self, sums):
                return 60 * sums["found"] / sums["seconds"]
        @hookimpl
        def earmark_metrics():
            return {"segments": Segments()}
    """)
    for name, count in (("few", 3), ("many", 40)):
        submit(name, {id_: [(at, at + 0.5, "sp") for at in range(count)] for id_ in ("test12", "test13")}, corpus)
    rows = rows_of(sort="segments", catalog=load_plugins(["plugin.py"]))
    assert [(name, row["rank"], row["segments"]) for name, row in rows.items()] == [("many", 1, 50), ("few", 2, 3.75)]
    assert rows["many"]["interval"][0] < 50 < rows["many"]["interval"][1]


def test_rows_of_older_code_are_marked_and_each_row_can_be_named(corpus):
    run('[[systems]]\nname = "p"\ngrid = [{}, { scale = [0.8] }]', corpus)
    write_plugin(PLUGIN.replace("seed: int = 0", "seed: int = 0\n        added: int = 1").replace("= 0.9", "= 0.1"))
    run_campaign(load_campaign(corpus, systems=["p"], plugins=["plugin.py"], layers="mu"))
    assert [(name, row["rank"], row["marks"]) for name, row in rows_of().items()] == [
        ("p", 1, []),
        ("p scale=0.8", None, ["older code"]),
    ]
    assert run_details("p").run.parameters["added"] == 1 and run_details("p scale=0.8").run.id < 3


def test_other_training_labels_keep_the_board_and_mark_the_row(corpus):
    shutil.copytree(corpus, "toy")
    run('[[systems]]\nname = "p"', "toy")
    write("toy/train/train10.rttm", rttm("train10", (0, 5, "mu")))
    run('[[systems]]\nname = "p"\nset.scale = 0.8', "toy")
    assert len(leaderboards()) == 1 and rows_of()["p"]["marks"] == ["other training data"]
    assert compare_runs("p", "p scale=0.8").difference.value == 0


def test_a_saved_model_is_ranked_but_never_on_audio_that_it_heard(corpus):
    model = train("p", corpus, "mine.model", plugins=[write_plugin(PLUGIN)])
    [found] = run_campaign(load_campaign(corpus, models=[model], plugins=["plugin.py"], layers="mu"))
    assert (found.label, found.kind, found.figures["ser"]) == ("mine.model", "saved", 0)
    with pytest.raises(InputError, match=r"mine\.model.*train10"):
        load_campaign(shutil.copytree(corpus / "train", "flat"), models=[model], plugins=["plugin.py"])
