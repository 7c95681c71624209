"""The list of commands."""

from typing import Annotated

import typer

import earmark
from earmark.cli import boards, campaigns, corpora, labels, models, plugins, runs

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"earmark {earmark.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Find the best speech, music and noise segmenter for your audio, then run it."""


for command in (
    *(campaigns.demo, campaigns.run, boards.leaderboard, boards.compare, boards.show, boards.report),
    *(models.segment, models.train, labels.score, labels.convert, runs.submit, runs.export, runs.remove),
    *(plugins.plugins, plugins.new, plugins.check, campaigns.cache),
):
    app.command()(command)

corpus = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Describe a corpus, or mix one.")
corpus.command()(corpora.info)
corpus.command()(corpora.mix)
app.add_typer(corpus, name="corpus")
