"""The docs name everything that there is, and link only to what there is."""

import re

import pytest
from typer.main import get_command

import earmark
import earmark_scorer
from earmark.cli.app import COMMANDS, make_app
from earmark.cli.corpora import corpus
from earmark.plugins import hooks
from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TEXT = {page.name: page.read_text("utf-8") for page in PAGES}


def missing(names, *pages):
    text = "".join(TEXT[page] for page in pages)
    return [name for name in names if not re.search(rf"`{re.escape(name)}(?![\w-])", text)]


def test_every_command_is_documented():
    names = [f"earmark {name}" for name in COMMANDS]
    names += [f"earmark corpus {one.callback.__name__}" for one in corpus.registered_commands]
    assert len(names) > 15 and not missing(names, "commands.md")


def test_every_option_is_documented():
    commands = get_command(make_app()).commands
    options = {one.opts[0] for command in commands.values() for one in command.params if one.opts[0].startswith("--")}
    assert len(options) > 50 and [name for name in options if not re.search(rf"{name}\b", "".join(TEXT.values()))] == []


def test_every_hook_and_check_is_documented():
    names = [name for name in vars(hooks) if name.startswith("earmark_")]
    assert len(names) == 4
    assert not missing([*names, *(check.__name__ for own in earmark.CHECKS.values() for check in own)], "plugins.md")


def test_every_public_name_is_documented():
    assert not missing(set(earmark.__all__) - {"hookimpl"}, "commands.md", "plugins.md")
    assert not missing(earmark_scorer.__all__, "metrics.md")
    assert all(getattr(package, name) for package in (earmark, earmark_scorer) for name in package.__all__)


def test_every_built_in_plugin_and_parameter_is_documented():
    for row in earmark.list_plugins():
        if row["origin"] == "earmark":
            page = {"metric": "metrics.md", "format": "formats.md"}.get(row["kind"], "systems.md")
            assert not missing(
                [row["name"], *(row["parameters"] if row["kind"] == "segmenter" else ())], page, "neural.md"
            )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"(?s)```.*?```", "", TEXT[page.name])
    ):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
