"""`python -m earmark_plugins.neural.pretrain`: train the network from folders of single-class audio."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from earmark import InputError, read_sources
from earmark_plugins.neural import require_training_extra

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def main(
    folders: Annotated[
        list[Path],
        typer.Argument(help="Each holds speech/, music/, noise/ or singing/ (unaccompanied), by group."),
    ],
    work: Annotated[Path, typer.Option(file_okay=False, help="For spectra, and each round's checkpoint and weights.")],
    leave_out: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="A file of groups to skip, one a line.")
    ] = None,
    steps: Annotated[int, typer.Option(min=1, help="Each trains on four minutes of fresh mixtures.")] = 40000,
    later: Annotated[list[Path] | None, typer.Option(help="One more folder, for the second round only.")] = None,
    later_steps: Annotated[int, typer.Option(min=0, help="The length of a second round, on warped spectra.")] = 0,
    start: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="A weights.onnx to go on from, on warped spectra.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    bfloat16: Annotated[bool, typer.Option(help="Twice as fast on processors that have it, else slow.")] = False,
) -> None:
    """Train the neural segmenter. Run it again to carry on after an interruption."""
    try:
        require_training_extra("Pretraining")
        from earmark_plugins.neural.training.run import Round, pretrain

        skipped = leave_out.read_text("utf-8-sig", "replace").splitlines() if leave_out else []
        groups = {line.strip() for line in skipped} - {""}
        if later and not later_steps:
            raise InputError("--later needs --later-steps")
        plan = [(folders, steps), (folders + (later or []), later_steps)]
        rounds = [Round(_recordings(own, groups), count) for own, count in plan if count]
        print(pretrain(rounds, work, seed=seed, bfloat16=bfloat16, start=start))
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        raise typer.Exit(2) from None


def _recordings(folders: list[Path], skipped: set[str]) -> list[tuple[Path, str, str]]:
    from earmark_plugins.neural.training.bank import SINGING

    recordings = [(source.path, source.kind, source.group) for folder in folders for source in read_sources(folder)]
    for folder in folders:
        files = sorted(path for path in (folder / SINGING).rglob("[!.]*") if path.is_file())
        recordings += [(path, SINGING, path.relative_to(folder).parts[1]) for path in files]
    if unknown := skipped - {group for _, _, group in recordings}:
        raise InputError(f"--leave-out names groups that are in none of the folders: {', '.join(sorted(unknown))}")
    return [recording for recording in recordings if recording[2] not in skipped]


if __name__ == "__main__":
    app()
