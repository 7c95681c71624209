"""A segmenter that is an outside program: an argument list with `{audio}` and `{output}`, run with no shell."""

import re
import subprocess
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from earmark.audio.audio import Audio
from earmark.cache.meter import uncharged
from earmark.cache.steps import current_session
from earmark_scorer import LAYERS, EarmarkError, Timeline, read_labels

_SHOWN_BYTES = 1500


@dataclass(frozen=True)
class Command:
    """It runs in `folder`. `files` are the program and the files that its arguments name: editing one reruns it."""

    command: tuple[str, ...]
    format: str = "rttm"
    layers: tuple[str, ...] = LAYERS
    map: Mapping[str, str] = field(default_factory=dict)
    folder: Path = field(default=Path(), metadata={"local": True})
    files: tuple[Path, ...] = field(default=(), metadata={"local": True})

    def segment(self, audio: Audio) -> Timeline:
        format = current_session().catalog.get("format", self.format).value
        with tempfile.TemporaryDirectory(prefix="earmark-") as scratch, Path(scratch, "log").open("w+b") as log:
            output = Path(scratch, audio.id + format.suffixes[0])
            paths = {"{audio}": str(audio.path), "{output}": str(output)}
            arguments = [re.sub(r"\{audio\}|\{output\}", lambda slot: paths[slot[0]], part) for part in self.command]
            status = subprocess.run(arguments, cwd=self.folder, stdout=log, stderr=log, check=False).returncode
            if status or not output.exists():
                log.seek(max(0, log.seek(0, 2) - _SHOWN_BYTES))
                cause = f"ended with status {status}" if status else "wrote no {output} file"
                raise EarmarkError(f"{log.read().decode(errors='replace').strip()}\nThe command {cause}".strip())
            with uncharged():
                timelines = read_labels(output, formats={self.format: format}, mapping=self.map).timelines
        if len(timelines) > 1:
            raise EarmarkError(f"The command labelled {len(timelines)} recordings, and was given one")
        return next(iter(timelines.values()), Timeline())
