"""Loading plugins, setting their parameters, and checking them."""

import pytest

from earmark import CHECKS, EarmarkError, Frames, InputError, Timeline, list_plugins, load_campaign, load_plugins
from support import cli, cli_json, write, write_plugin

CATALOG = load_plugins()
NEED_WEIGHTS = ("silero-vad", "firered", "yamnet", "fusion")  # These are checked with the peers.
BUILT_IN = [
    row
    for row in list_plugins()
    if row["origin"] == "earmark" and row["kind"] in CHECKS and row["name"] not in NEED_WEIGHTS
]


@pytest.mark.parametrize("row", BUILT_IN, ids=lambda row: row["name"])
def test_every_built_in_passes_every_check(row):
    if not row["available"]:
        pytest.skip(row["problem"])
    for check in CHECKS[row["kind"]]:
        check(CATALOG.get(row["kind"], row["name"]).value)


def test_broken_plugins_are_named_and_leave_the_rest():
    files = [
        write("imports.py", "import no_such_module\n"),
        write("exits.py", "print('bye')\nraise SystemExit(3)\n"),
        write_plugin("@hookimpl\ndef earmark_segmenter():\n    return {}\n", "misspelt.py"),
        write_plugin("@hookimpl\ndef earmark_metrics():\n    return {'ser': len, 'fine': len}\n", "twice.py"),
        write_plugin("@hookimpl\ndef earmark_features():\n    1 / 0\n", "raises.py"),
    ]
    rows = cli_json("plugins", *(part for file in files for part in ("--plugin", file)))
    problems = {row["name"]: row["problem"] for row in rows if row["kind"] == "problem"}
    assert "imports.py, line 1" in problems["imports.py"] and "no_such_module" in problems["imports.py"]
    assert "SystemExit" in problems["exits.py"]
    assert "'earmark_segmenter'" in problems["misspelt.py"] and "earmark_segmenters" in problems["misspelt.py"]
    assert "duplicate name" in problems["twice.py"]
    assert "ZeroDivisionError" in problems["raises.py"]
    assert {"fine", "ser", "hmm", "mfcc", "rttm"} <= {row["name"] for row in rows if row["available"]}


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setattr("earmark.plugins.traits.find_spec", lambda name: None)
    [row] = [row for row in list_plugins() if row["name"] == "hmm-pomegranate"]
    assert not row["available"] and "pip install '.[pomegranate]'" in row["problem"]


def test_settings_reach_each_system_that_has_the_field(corpus):
    campaign = load_campaign(corpus, settings={"gaussians": "4", "hmm.gaussians": "2", "similarity": "ISDS"})
    changes = {one.system.name: {key: one.parameters[key] for key in one.changed} for [one] in campaign.entries}
    assert changes["hmm"] == {"gaussians": 2}
    assert changes["bk-primary"] == {"gaussians": 4, "similarity": "isds"}
    assert changes["neural"] == {} and "hmm-pomegranate" not in changes


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"systems": ["hm"]}, "no segmenter 'hm'. Choose from: bk-primary"),
        ({"systems": ["hmm"], "settings": {"gausians": "2"}}, "(?s)no parameter 'gausians'.*gaussians"),
        ({"settings": {"similarity": "dice"}}, "'cosine', 'isds' or 'jaccard'"),
        ({"settings": {"gaussians": "0"}}, "gaussians must be between 1 and"),
        ({"settings": {"features": "mfc"}}, "no feature 'mfc'"),
    ],
)
def test_wrong_names_list_the_right_ones(corpus, options, message):
    with pytest.raises(InputError, match=message):
        load_campaign(corpus, **options)


FAULTS = {
    "valid_output": "return Timeline([(0, audio.duration + 0.5 * (audio.duration > 5), 'sp')])",
    "survives_silence": "return Timeline([(0, audio.duration, 'sp')] * (1 // bool(audio.samples().any())))",
    "survives_short_audio": "audio.samples()[200]; return Timeline()",
    "repeatable": "return Timeline([(0, audio.duration * np.random.random(), 'sp')])",
    "storable_parameters": "return Timeline()",
}


@pytest.mark.parametrize("check", FAULTS)
def test_each_check_catches_its_fault(check):
    field = "helper: object = len" if check == "storable_parameters" else "size: int = 1"
    write_plugin(f"""
        @dataclass(frozen=True)
        class Faulty:
            {field}
            def segment(self, audio):
                {FAULTS[check]}
        @hookimpl
        def earmark_segmenters():
            return {{"faulty": Faulty()}}
    """)
    results = cli_json("check", "faulty", "--plugin", "plugin.py", status=1)
    failed = {result["check"]: result["problem"] for result in results if not result["passed"]}
    assert set(failed) - {"repeatable"} == {check} - {"repeatable"}
    assert "Fix:" in failed[check] or "Give times in seconds" in failed[check]


def test_checks_of_features_and_metrics_can_fail():
    with pytest.raises(EarmarkError, match="do not cover"):
        CHECKS["feature"][1](lambda audio: Frames([[1.0] * 1200], 0.01))
    with pytest.raises(EarmarkError, match="Return None"):
        CHECKS["metric"][1](lambda tally: 1 / tally.scored_seconds)
    with pytest.raises(EarmarkError, match="Return a float"):
        CHECKS["metric"][0](lambda tally: Timeline())


def test_a_format_plugin_serves_score_and_convert():
    write_plugin("""
        class Minutes:
            suffixes = (".min",)
            def read(self, path):
                return Timeline((60 * int(line), 60 * int(line) + 60, "mu") for line in path.read_text().split())
        @hookimpl
        def earmark_formats():
            return {"minutes": Minutes()}
    """)
    cli("convert", write("a.min", "0\n2\n"), "a.txt", "--plugin", "plugin.py")
    assert cli_json("score", "a.txt", write("b.min", "0\n"), "--plugin", "plugin.py")["miss"] == 50
    assert "plugin.py, line" in cli("score", "a.txt", write("x.min", "one"), "--plugin", "plugin.py", status=2).stderr
    assert "read, and not written" in cli("convert", "a.txt", "c.min", "--plugin", "plugin.py", status=2).stderr
