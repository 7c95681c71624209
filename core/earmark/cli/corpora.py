"""`corpus info` and `corpus mix`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import earmark
from earmark.cli.options import Collar, Json, Layers, PluginFiles, Uem
from earmark.views.terminal import print_json, progress_bar

Range = Annotated[tuple[float, float], Option(metavar="LOW HIGH", help="Decibels under the layer in front.")]

corpus = Typer(name="corpus", no_args_is_help=True, rich_markup_mode=None, help="Describe a corpus, or mix one.")


@corpus.command()
def info(
    corpus: Annotated[Path, Argument(help="A folder, its corpus.toml, or one file of references.")],
    uem: Uem = None,
    collar: Collar = None,
    layers: Layers = None,
    plugin: PluginFiles = None,
    json: Json = False,
) -> None:
    """Check a corpus, and describe it."""
    from earmark.views.listings import corpus_sheet
    from earmark.views.sheets import print_sheet

    with progress_bar() as progress:
        loaded = earmark.load_corpus(corpus, uem=uem, catalog=earmark.load_plugins(plugin), progress=progress)
    loaded = replace(loaded, scoring=loaded.scoring.override(collar, layers))
    if json:
        print_json(earmark.corpus_info(loaded))
    else:
        print_sheet(corpus_sheet(earmark.corpus_info(loaded)))


@corpus.command()
def mix(
    sources: Annotated[Path, Argument(help="A folder with speech/, music/ and noise/ in it.")],
    out: Annotated[Path, Argument(help="The new corpus's folder.")],
    train: Annotated[int, Option(metavar="N", help="Training programmes.")] = 14,
    dev: Annotated[int, Option(metavar="N", help="Programmes to choose settings on.")] = 0,
    test: Annotated[int, Option(metavar="N", help="Test programmes.")] = 6,
    minutes: Annotated[float, Option(metavar="M", help="The length of each.")] = 10.0,
    music_under: Range = (6.0, 20.0),
    noise_under: Range = (3.0, 20.0),
    test_group: Annotated[
        list[str] | None, Option(metavar="NAME", help="Keep this group for test. Repeatable.")
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="The same seed gives the same corpus.")] = 0,
    json: Json = False,
) -> None:
    """Mix programmes with exact references from single-class audio."""
    settings = earmark.Mix(train, dev, test, minutes, music_under, noise_under, tuple(test_group or ()), seed)
    with progress_bar() as progress:
        earmark.mix_corpus(sources, out, settings, progress=progress)
    info(out, json=json)
