"""`segment` and `pick`."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import earmark
from earmark.cli.options import FormatName, Fresh, Jobs, Json, PluginFiles, Settings
from earmark.views.terminal import plain, print_json, progress_bar, tell

ModelFile = Annotated[Path | None, Option("--model", "-m", metavar="MODEL", help="A file from `earmark train`.")]
SystemName = Annotated[
    str | None, Option("--system", "-s", metavar="NAME", help="One that needs no training. Default: the network.")
]
Stream = Annotated[str | None, Option(metavar="N|LANGUAGE", help="The audio stream to hear, from 1, or several.")]
Channel = Annotated[str | None, Option(metavar="N", help="The channel to hear, from 1, or several, as in 3,4.")]
Include = Annotated[list[str] | None, Option(metavar="GLOB", help="In folders, only these files. Repeatable.")]
Exclude = Annotated[list[str] | None, Option(metavar="GLOB", help="In folders, not these files. Repeatable.")]


def segment(
    audio: Annotated[
        list[Path], Argument(metavar="AUDIO...", help="Audio or video files, folders of them, or - for a pipe.")
    ],
    model: ModelFile = None,
    system: SystemName = None,
    set: Settings = None,
    out: Annotated[
        str | None,
        Option(
            "--out", "-o", metavar="DIR|FILE", help="Write DIR/<id>.rttm, or one file such as all.csv. Default: print."
        ),
    ] = None,
    format: FormatName = None,
    summary: Annotated[
        Path | None, Option(metavar="FILE", help="Write a table of each recording's seconds. AUDIO may be labels.")
    ] = None,
    scores: Annotated[bool, Option("--scores", help="Give each layer's score over time, in DIR/scores/.")] = False,
    tree: Annotated[bool, Option("--tree", help="Give DIR the same sub-folders as the audio.")] = False,
    stream: Stream = None,
    channel: Channel = None,
    timecode: Annotated[bool, Option("--timecode", help="Count times from the file's own timecode.")] = False,
    include: Include = None,
    exclude: Exclude = None,
    fresh: Fresh = False,
    jobs: Jobs = None,
    plugin: PluginFiles = None,
    json: Json = False,
) -> None:
    """Label audio with speech, music and noise."""
    from earmark.labelling.labeller import Choice
    from earmark.labelling.receipts import check_ours
    from earmark.labelling.summary import are_labels, read_results
    from earmark.plugins.parameters import parse_settings
    from earmark.views import labelled

    catalog, settings = earmark.load_plugins(plugin, warn=False), parse_settings(set)
    writer = catalog.writer(format) if format and out is None else None
    if summary:
        check_ours(summary)
    if Path("-") in audio:
        from earmark.audio.blocks import Tracks
        from earmark.labelling.live import label_standard_input

        if len(audio) > 1 or scores or tree or timecode:
            raise earmark.InputError("Standard input is labelled alone, and without --scores, --tree or --timecode")
        choice, tracks = Choice(system, model, settings, tuple(plugin or ())), Tracks.parse(stream, channel)
        printer = None if out else labelled.LivePrinter(writer, json)
        result = label_standard_input(choice, tracks, printer, out, format, keep=bool(summary))
        labelled.tell_choices([result])
        if summary:
            labelled.write_summary([result], summary, show=bool(out))
        return
    if summary and not out and are_labels(audio, catalog):
        labelled.write_summary(read_results(audio, catalog), summary, show=True, as_json=json)
        return
    with progress_bar() as progress:
        results = earmark.segment_files(
            *audio,
            out=out,
            format=format,
            scores=scores,
            tree=tree,
            system=system,
            model=model,
            settings=settings,
            plugins=plugin or (),
            stream=stream,
            channel=channel,
            timecode=timecode,
            include=include or (),
            exclude=exclude or (),
            timelines=bool(summary),
            fresh=fresh,
            jobs=jobs,
            progress=progress,
        )
    labelled.tell_choices(results)
    prints_labels = json or (out is None and (writer is not None or scores or not summary))
    if json:
        print_json([result.to_json() for result in results])
    elif prints_labels:
        labelled.print_results(results, writer)
    labelled.tell_counts(results, out)
    if summary:
        labelled.write_summary(results, summary, show=not prints_labels)
    if any(result.error for result in results):
        raise Exit(1)


def pick(
    audio: Annotated[list[Path], Argument(metavar="AUDIO...", help="Audio or video files, and folders of them.")],
    out: Annotated[Path, Option("--out", "-o", metavar="DIR", help="A new folder for the clips and their drafts.")],
    minutes: Annotated[
        float | None, Option(metavar="M", help="Of the least certain audio. Default: a fifth, and at most 30.")
    ] = None,
    random_minutes: Annotated[
        float | None, Option(metavar="M", help="Of audio drawn at random. Default: a tenth, and at most 15.")
    ] = None,
    clip: Annotated[float, Option(metavar="S", help="The length of a clip.")] = 10.0,
    format: Annotated[str, Option(metavar="NAME", help="audacity, textgrid for Praat, or elan.")] = "audacity",
    model: ModelFile = None,
    system: SystemName = None,
    set: Settings = None,
    stream: Stream = None,
    channel: Channel = None,
    include: Include = None,
    exclude: Exclude = None,
    seed: Annotated[int, Option(metavar="N", help="The same seed draws the same sample.")] = 0,
    jobs: Jobs = None,
    plugin: PluginFiles = None,
    json: Json = False,
) -> None:
    """Pick the clips that are most worth correcting by hand."""
    from earmark.plugins.parameters import parse_settings

    with progress_bar() as progress:
        clips = earmark.pick_clips(
            *audio,
            out=out,
            minutes=minutes,
            random_minutes=random_minutes,
            clip_s=clip,
            format=format,
            system=system,
            model=model,
            settings=parse_settings(set),
            plugins=plugin or (),
            stream=stream,
            channel=channel,
            include=include or (),
            exclude=exclude or (),
            seed=seed,
            jobs=jobs,
            progress=progress,
        )
    if json:
        print_json([one.to_json() for one in clips])
        return
    for split, purpose in (("train", "the least certain, to learn from"), ("test", "drawn at random, to measure on")):
        lengths = [one.end - one.start for one in clips if one.split == split]
        print(plain(f"{out / split}: {len(lengths)} clips ({sum(lengths) / 60:.1f} min), {purpose}"))
    tell(f"Next: correct the labels beside each clip, then measure the error with: earmark run {shlex.quote(str(out))}")
