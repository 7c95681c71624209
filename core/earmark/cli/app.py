"""The list of commands, grouped by job."""

from typing import Annotated, Any

import typer
from typer.core import TyperGroup

import earmark
from earmark.cli import boards, campaigns, corpora, labelling, labels, plugins, runs

_JOBS: dict[str, tuple[Any, ...]] = {
    "Label an archive": (labelling.segment, labelling.pick, campaigns.train),
    "Compare systems": (campaigns.demo, campaigns.run, runs.submit, corpora.corpus),
    "Read the results": (boards.leaderboard, boards.compare, boards.show, boards.report, boards.charts),
    "Work with label files": (labels.score, labels.convert, runs.export),
    "Add a system of your own": (plugins.plugins, plugins.new, plugins.check),
    "Tidy up": (runs.remove, campaigns.cache),
}


def _name(command: Any) -> str:
    return str(command.info.name if isinstance(command, typer.Typer) else command.__name__)


COMMANDS = {_name(command): command for commands in _JOBS.values() for command in commands}


class _GroupedByJob(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for job, commands in _JOBS.items():
            names = map(_name, commands)
            with formatter.section(job):
                formatter.write_dl([(name.ljust(width), self.commands[name].get_short_help_str(80)) for name in names])


def _print_version(asked: bool) -> None:
    if asked:
        print(f"earmark {earmark.__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Find the best speech, music and noise segmenter for your audio, then run it."""


def make_app(wanted: str = "") -> typer.Typer:
    """With only the `wanted` command if there is one of that name, since each takes a millisecond to set up."""
    app = typer.Typer(
        cls=_GroupedByJob,
        callback=_root,
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for command in [COMMANDS[wanted]] if wanted in COMMANDS else COMMANDS.values():
        if isinstance(command, typer.Typer):
            app.add_typer(command)
        else:
            app.command()(command)
    return app
