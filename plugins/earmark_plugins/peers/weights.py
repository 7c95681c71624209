"""Where other makers' weights are kept, and what to say when they are not there."""

import os
from pathlib import Path
from typing import Any

LOCAL = {"local": True}
"""The metadata of a field that tells this machine's results apart, and is no parameter."""


def find_models_folder() -> Path:
    from platformdirs import user_data_path

    return Path(os.environ.get("EARMARK_MODELS") or user_data_path("earmark", appauthor=False) / "models").absolute()


def describe_missing(files: list[Path], source: str) -> str | None:
    if absent := [path.name for path in files if not path.is_file()]:
        return f"needs {' and '.join(absent)} in {files[0].parent} (EARMARK_MODELS moves that). Get it from {source}"
    return None


def join_rows(pieces: list[Any], columns: int) -> Any:
    import numpy as np

    return np.concatenate([np.zeros((0, columns), np.float32), *pieces])
