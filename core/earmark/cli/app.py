"""The list of commands."""

from typing import Annotated

import typer

import earmark
from earmark.cli import score

app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)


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


for command in (score.score, score.convert):
    app.command()(command)
