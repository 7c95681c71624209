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
        typer.Argument(
            help="Each holds speech/, music/, noise/ or singing/ by group, and rooms/ of impulse responses."
        ),
    ],
    work: Annotated[Path, typer.Option(file_okay=False, help="For the spectra, the checkpoint and the weights.")],
    leave_out: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="A file of groups to skip, one a line.")
    ] = None,
    teacher: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="yamnet.tflite, to learn from as well.")
    ] = None,
    steps: Annotated[int, typer.Option(min=1, help="Each trains on four minutes of fresh mixtures.")] = 50000,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    bfloat16: Annotated[bool, typer.Option(help="Twice as fast on processors that have it, else slow.")] = False,
) -> None:
    """Train the neural segmenter. Run it again to carry on after an interruption."""
    try:
        require_training_extra("Pretraining")
        from earmark_plugins.neural.training.run import Recipe, pretrain

        lines = leave_out.read_text("utf-8-sig", "replace").splitlines() if leave_out else []
        recordings = list_recordings(folders, skipped={line.strip() for line in lines} - {""})
        rooms = [path for folder in folders for path in _list_files(folder / "rooms")]
        print(pretrain(Recipe(recordings, rooms, teacher, steps, seed), work, bfloat16=bfloat16))
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        raise typer.Exit(2) from None


def list_recordings(folders: list[Path], skipped: set[str]) -> list[tuple[Path, str, str]]:
    from earmark_plugins.neural.training.bank import SINGING

    recordings = [(source.path, source.kind, source.group) for folder in folders for source in read_sources(folder)]
    for folder in folders:
        recordings += [(path, SINGING, f"{path.parent.name}/{path.stem}") for path in _list_files(folder / SINGING)]
    if unknown := skipped - {group for _, _, group in recordings}:
        raise InputError(f"--leave-out names groups that are in none of the folders: {', '.join(sorted(unknown))}")
    return [(path, kind, group) for path, kind, group in recordings if group not in skipped]


def _list_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("[!.]*") if path.is_file())


if __name__ == "__main__":
    app()
