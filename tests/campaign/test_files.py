"""Campaign files: checked whole, with grids, selection on dev, and tables."""

from pathlib import Path

import pytest

from earmark import InputError, campaign_tables, load_campaign, preview_campaign, run_campaign
from support import ROOT, cli, cli_json, make_corpus, write, write_plugin

PLUGIN = """
    @dataclass(frozen=True)
    class Says:
        label: str = "sp"
        end_s: float = 48
        def segment(self, audio):
            with open("log", "a") as file:
                print(audio.id, self.label, file=file)
            return Timeline([(0, min(self.end_s, audio.duration), self.label)])
    @hookimpl
    def earmark_segmenters():
        return {"says": Says()}
"""


def test_every_problem_is_named_with_its_line(corpus):
    text = '[[systems]]\nname = "hm"\n\n[[systems]]\nname = "hmm"\ngrid = { gaussians = [2, -1] }\n\n'
    write("c.toml", text + '[[systems]]\nname = "x"\ncommand = ["no-such-program", "{audio}", "{output}"]\n')
    message = cli("run", "c.toml", corpus, "nowhere", status=2).stderr
    for problem in (
        "line 1: There is no segmenter 'hm'",
        "line 4: hmm: gaussians must",
        "line 8: cannot find",
        "nowhere: no",
    ):
        assert problem in message


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[system]]\nname = 'hmm'\n", "line 1: unknown key 'system'"),
        ("[[systems]\n", "line 1"),
        (
            f"[[systems]]\nname = 'hmm'\ngrid = {{ seed = {[*range(200)]}, gaussians = {[*range(200)]} }}",
            "over the limit",
        ),
        ("[select]\nmetric = 'ser'\n", "has no dev recording"),
        (
            "[[systems]]\nname = 'hmm'\ngrid.states = [1, 2]\n[[tables]]\ntitle = 't'\nrows = ['system']\n",
            "add states to rows",
        ),
    ],
)
def test_wrong_files(corpus, text, message):
    with pytest.raises(InputError, match=message):
        load_campaign(write("c.toml", text), corpus)


def test_only_the_winner_on_dev_meets_test(cold_cache):
    make_corpus("c", train=0, dev=1, test=1), write_plugin(PLUGIN)
    write("c/dev/dev10.rttm", "SPEAKER dev10 1 0 48 <NA> <NA> mu <NA>\n")
    write(
        "c.toml",
        'corpora = ["c"]\nplugins = ["plugin.py"]\n[select]\n'
        '[[systems]]\nname = "says"\ngrid.label = ["sp", "mu", "no"]',
    )
    rows = cli_json("run", "c.toml")
    assert [row["parameters"]["label"] for row in rows if row["split"] == "test"] == ["mu"]
    assert {line for line in Path("log").read_text().splitlines() if "test" in line} == {"test11 mu"}


def test_a_table_is_a_pivot_of_the_runs(corpus):
    write_plugin(PLUGIN)
    write(
        "c.toml",
        """
        plugins = ["plugin.py"]
        scoring = { collar = 0 }
        [[systems]]
        name = "says"
        grid = [{ label = ["sp", "sp+mu+no"], end_s = [0, 48] }]
        [[tables]]
        title = "Misses"
        rows = ["label"]
        columns = ["end_s"]
        metrics = ["miss"]
        """,
    )
    campaign = load_campaign("c.toml", corpus)
    [pivot] = campaign_tables(campaign, run_campaign(campaign))
    assert (pivot.rows, pivot.cells) == ([("sp",), ("sp+mu+no",)], [[100, pytest.approx(500 / 12)], [100, 0]])
    assert cli("run", "c.toml", corpus).stdout.splitlines()[-2].split() == ["sp", "100.0", "41.7"]


RUNS = {
    "2014-table2": 15,
    "2014-table3": 15,
    "2014-table4": 1,
    "2014-table5": 2,
    "2010-table1": 11,
    "2010-table2": 4,
    "2010-table3": 3,
}


@pytest.mark.parametrize("name", RUNS)
def test_the_papers_campaigns_have_the_papers_cells(corpus, name):
    campaign = load_campaign(ROOT / "campaigns" / f"{name}.toml", corpus)
    assert (len(preview_campaign(campaign)), len(campaign.tables)) == (RUNS[name], 1)
