"""`demo`, `run`, `train` and `cache`."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

import earmark
from earmark.cli.boards import print_boards_of
from earmark.cli.options import REGISTRY, Collar, Fresh, Jobs, Json, Layers, PluginFiles, RegistryFile, Settings
from earmark.views.terminal import plain, print_json, progress_bar, tell, tell_written

if TYPE_CHECKING:
    from earmark.campaign.campaign import Campaign
    from earmark.registry.run import Run


def demo(
    folder: Annotated[Path, Argument(metavar="[DIR]", help="Where the corpus and the results go.")] = Path(
        "earmark-demo"
    ),
    registry: Annotated[Path | None, Option(metavar="FILE", help="Default: registry.db in DIR.")] = None,
    jobs: Jobs = None,
    json: Json = False,
) -> None:
    """Mix a small corpus, and rank the built-in systems on it."""
    registry = registry or folder / REGISTRY
    with progress_bar() as progress:
        campaign = earmark.load_campaign(earmark.demo_campaign(folder, progress=progress), progress=progress)
        runs = earmark.run_campaign(campaign, registry, jobs=jobs, progress=progress)
    _show(campaign, runs, registry, json)
    tell(f"\nNext: earmark show neural --registry {shlex.quote(str(registry))}")


def run(
    paths: Annotated[
        list[Path],
        Argument(
            metavar="CORPUS|CAMPAIGN.toml...", help="Corpora, a campaign file, or a file and the corpora to run it on."
        ),
    ],
    system: Annotated[
        list[str] | None, Option("--system", "-s", metavar="NAME", help="Run only this one. Repeatable.")
    ] = None,
    model: Annotated[
        list[Path] | None, Option("--model", "-m", metavar="MODEL", help="Rank this saved model too. Repeatable.")
    ] = None,
    set: Settings = None,
    split: Annotated[str | None, Option(metavar="NAME", help="The split to score. Default: test.")] = None,
    folds: Annotated[int | None, Option(metavar="N", help="Cross-validate over the train split, or --split.")] = None,
    fold_by: Annotated[str | None, Option(metavar="TAG", help="Keep each value of this tag within one fold.")] = None,
    corpus: Annotated[
        list[Path] | None, Option(metavar="CORPUS", help="The same as naming it after the campaign file.")
    ] = None,
    plugin: PluginFiles = None,
    collar: Collar = None,
    layers: Layers = None,
    jobs: Jobs = None,
    timeout: Annotated[
        float | None, Option(min=0.001, metavar="S", help="For each training and each recording.")
    ] = None,
    max_memory: Annotated[
        str | None, Option(metavar="MB", help="For each worker, as in 2000 or 2GB. Default: 90 % of the machine's.")
    ] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run the jobs on this Dask cluster.")] = None,
    fresh: Fresh = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Show what would run and what is cached.")] = False,
    registry: RegistryFile = REGISTRY,
    json: Json = False,
) -> None:
    """Train, segment, score, store, and show the leaderboard."""
    from earmark.machine import megabytes
    from earmark.plugins.parameters import parse_settings
    from earmark.views.listings import plan_sheet
    from earmark.views.sheets import print_sheet

    memory_mb = None if max_memory is None else megabytes(max_memory)
    with progress_bar() as progress:
        campaign = earmark.load_campaign(
            *paths,
            *(corpus or ()),
            systems=system,
            models=model,
            split=split,
            folds=folds,
            fold_by=fold_by,
            settings=parse_settings(set),
            plugins=plugin,
            collar_s=collar,
            layers=layers,
            progress=progress,
        )
        if not dry_run:
            runs = earmark.run_campaign(
                campaign,
                registry,
                jobs=jobs,
                scheduler=scheduler,
                timeout_s=timeout,
                max_memory_mb=memory_mb,
                fresh=fresh,
                progress=progress,
            )
    if not dry_run:
        _show(campaign, runs, registry, json)
    elif json:
        print_json(earmark.preview_campaign(campaign, fresh=fresh))
    else:
        print_sheet(plan_sheet(earmark.preview_campaign(campaign, fresh=fresh), selects=bool(campaign.select)))


def _show(campaign: Campaign, runs: Sequence[Run], registry: Path, json: bool) -> None:
    """The campaign's own tables if it has any, and otherwise the boards that its runs are on."""
    from earmark.views.board import describe_failure, pivot_sheet
    from earmark.views.sheets import print_sheets

    failed = [run for run in runs if run.error is not None]
    for one in failed:
        tell(f"{describe_failure(one)}:\n{one.error}\n")
    if (pivots := earmark.campaign_tables(campaign, runs)) and not json:
        print_sheets(map(pivot_sheet, pivots))
    else:
        print_boards_of(runs, registry, campaign.catalog, json)
    if failed:
        raise Exit(1)


def train(
    name: Annotated[str, Argument(help="The segmenter.")],
    corpus: Annotated[Path, Argument(help="A corpus with a train split.")],
    out: Annotated[Path, Option("--out", "-o", metavar="MODEL", help="The model file to write.")],
    set: Settings = None,
    split: Annotated[str, Option(metavar="NAME", help="The split to learn from.")] = "train",
    fresh: Fresh = False,
    plugin: PluginFiles = None,
    json: Json = False,
) -> None:
    """Fit or fine-tune a segmenter, and save the model."""
    from earmark.models.file import read_facts
    from earmark.plugins.parameters import parse_settings

    with progress_bar() as progress:
        saved = earmark.train(
            name, corpus, out, settings=parse_settings(set), plugins=plugin, split=split, fresh=fresh, progress=progress
        )
    summary = read_facts(saved).summary
    if json:
        print_json({"written": [str(saved)], "summary": summary})
        return
    if isinstance(summary, dict) and "report" in summary:
        print(plain(summary["report"]))
    tell_written([saved], json)


def cache(clear: Annotated[bool, Option("--clear", help="Delete every entry.")] = False, json: Json = False) -> None:
    """Show or clear the cache of finished work."""
    usage = earmark.cache_usage(clear=clear)
    if json:
        print_json(vars(usage))
    else:
        print(f"{usage.folder}: {usage.entries} entries, {usage.bytes / 1e9:.2f} of {usage.limit_bytes / 1e9:g} GB")
