"""`train` and `segment`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

import earmark
from earmark.cli.options import FormatName, Jobs, Json, PluginFiles, Settings
from earmark.views.terminal import print_json, progress_bar, tell, tell_written

if TYPE_CHECKING:
    from earmark.labelling.archive import FileResult
    from earmark_scorer import Format


def train(
    name: Annotated[str, Argument(help="The segmenter.")],
    corpus: Annotated[Path, Argument(help="A corpus with a train split.")],
    out: Annotated[Path, Option("--out", "-o", metavar="MODEL", help="The model file to write.")],
    set: Settings = None,
    plugin: PluginFiles = None,
    json: Json = False,
) -> None:
    """Fit or fine-tune a segmenter, and save the model."""
    from earmark.plugins.parameters import parse_settings

    with progress_bar() as progress:
        saved = earmark.train(name, corpus, out, settings=parse_settings(set), plugins=plugin, progress=progress)
    tell_written([saved], json)


def segment(
    audio: Annotated[list[Path], Argument(metavar="AUDIO...", help="Audio or video files, and folders of them.")],
    model: Annotated[Path | None, Option("--model", "-m", metavar="MODEL", help="A file from `earmark train`.")] = None,
    system: Annotated[
        str | None, Option("--system", "-s", metavar="NAME", help="One that needs no training. Default: neural.")
    ] = None,
    set: Settings = None,
    out: Annotated[
        Path | None, Option("--out", "-o", metavar="DIR", help="Write DIR/<stem>.rttm. Default: print.")
    ] = None,
    format: FormatName = None,
    scores: Annotated[bool, Option("--scores", help="Give each layer's score over time, in DIR/scores/.")] = False,
    tree: Annotated[bool, Option("--tree", help="Give DIR the same sub-folders as the audio.")] = False,
    jobs: Jobs = None,
    plugin: PluginFiles = None,
    json: Json = False,
) -> None:
    """Label audio with speech, music and noise."""
    from earmark.plugins.parameters import parse_settings

    writer = earmark.load_plugins(plugin, warn=False).writer(format) if format and out is None else None
    with progress_bar() as progress:
        results = earmark.segment_files(
            *audio,
            out=out,
            format=format or "rttm",
            scores=scores,
            tree=tree,
            system=system,
            model=model,
            settings=parse_settings(set),
            plugins=plugin or (),
            jobs=jobs,
            progress=progress,
        )
    for result in results:
        if result.error:
            tell(f"Error: {result.error}")
    if json:
        print_json([result.to_json() for result in results])
    elif out is None:
        _print(results, writer)
    else:
        counts = Counter(result.status for result in results)
        tell(f"{out}: {', '.join(f'{count} {status}' for status, count in counts.items())}")
    if any(result.error for result in results):
        raise Exit(1)


def _print(results: Sequence[FileResult], writer: Format | None) -> None:
    from earmark.labelling.outputs import as_text, score_lines
    from earmark.views.listings import segment_sheet
    from earmark.views.sheets import print_sheets

    timelines = {result.audio: result.timeline for result in results if result.timeline is not None}
    if tables := [result.scores for result in results if result.scores is not None]:
        if len(tables) > 1:
            raise earmark.InputError("The scores of several files need --out DIR or --json")
        print("".join(score_lines(tables[0])), end="")
    elif writer:
        print(as_text(timelines, writer), end="")
    else:
        print_sheets(segment_sheet(str(audio), list(timeline)) for audio, timeline in timelines.items())
