"""`plugins`, `new` and `check`."""

import shlex
import textwrap
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, BadParameter, Exit, Option

import earmark
from earmark.cli.options import Json, PluginFiles
from earmark.views.terminal import plain, print_json, progress_bar, tell, tell_written


def plugins(plugin: PluginFiles = None, json: Json = False) -> None:
    """List the segmenters, features, metrics and label formats."""
    from earmark.views.listings import plugin_sheets
    from earmark.views.sheets import print_sheets

    rows = earmark.list_plugins(earmark.load_plugins(plugin, warn=False))
    if json:
        print_json(rows)
    else:
        print_sheets(plugin_sheets(rows))


def new(
    name: Annotated[str, Argument(help="The plugin's name, such as my-vad.")],
    feature: Annotated[bool, Option("--feature", help="Make a feature, and no segmenter.")] = False,
    metric: Annotated[bool, Option("--metric", help="Make a metric, and no segmenter.")] = False,
    loose: Annotated[bool, Option("--loose", help="Write one file for --plugin, and no package.")] = False,
    folder: Annotated[Path, Option("--in", metavar="DIR", help="Where to put it.")] = Path(),
    json: Json = False,
) -> None:
    """Start a plugin from a working example."""
    if feature and metric:
        raise BadParameter("give --feature or --metric, and not both")
    kind: Literal["segmenter", "feature", "metric"] = "segmenter"
    if feature:
        kind = "feature"
    if metric:
        kind = "metric"
    made = earmark.new_plugin(name, folder, kind=kind, loose=loose)
    tell_written([made], json)
    place = shlex.quote(str(made) if made.is_absolute() or loose else f"./{made}")
    tell(
        f"Next: earmark check {name} --plugin {place}"
        if loose
        else f"Next: pip install -e {place} && earmark check {name}"
    )


def check(
    name: Annotated[str, Argument(help="A segmenter, a feature or a metric.")],
    plugin: PluginFiles = None,
    timeout: Annotated[float, Option(min=0.001, metavar="S", help="For each check.")] = 300,
    json: Json = False,
) -> None:
    """Try a plugin on small inputs, and say how to fix what fails."""
    with progress_bar() as progress:
        results = earmark.check_plugin(name, plugins=plugin, timeout_s=timeout, progress=progress)
    if json:
        print_json(list(map(vars, results)))
    for result in () if json else results:
        print(f"{'ok    ' if result.passed else 'FAILED'} {result.check}")
        for text in filter(None, (result.problem, result.note)):
            print(textwrap.indent(plain(text), " " * 7))
    if not all(result.passed for result in results):
        raise Exit(1)
