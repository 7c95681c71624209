"""A segmenter that is an outside program: an argument list with `{audio}` and `{output}`, run with no shell."""

import re
import subprocess
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from earmark.meter import uncharged
from earmark.running.audio import Audio
from earmark.running.steps import current_session
from earmark_scorer import LAYERS, EarmarkError, Timeline
from earmark_scorer.files import file_stem, read_file
from earmark_scorer.formats.layout import Layout

_SHOWN_BYTES = 1500
_LOCAL = {"local": True}


@dataclass(frozen=True)
class Command:
    """It runs in `folder`. `files` are the program, the files that its arguments name, and those it depends on.

    What else it reads cannot be seen, so its results outlast a campaign only if those are `declared` to be all.
    """

    command: tuple[str, ...]
    format: str = "rttm"
    layers: tuple[str, ...] = LAYERS
    map: Mapping[str, str] = field(default_factory=dict)
    columns: tuple[str, ...] = ()
    label: str | None = None
    folder: Path = field(default=Path(), metadata=_LOCAL)
    files: tuple[Path, ...] = field(default=(), metadata=_LOCAL)
    declared: bool = field(default=False, metadata=_LOCAL)

    def segment(self, audio: Audio) -> Timeline:
        format = current_session().catalog.formats[self.format]
        with tempfile.TemporaryDirectory(prefix="earmark-") as scratch, Path(scratch, ".log").open("w+b") as log:
            output = Path(scratch, file_stem(audio.id) + format.suffixes[0])
            paths = {"{audio}": audio.path, "{output}": output, "{output_folder}": scratch}
            slots = "|".join(map(re.escape, paths))
            arguments = [re.sub(slots, lambda slot: str(paths[slot[0]]), part) for part in self.command]
            status = subprocess.run(arguments, cwd=self.folder, stdout=log, stderr=log, check=False).returncode
            if status or not output.exists():
                log.seek(max(0, log.seek(0, 2) - _SHOWN_BYTES))
                cause = f"ended with status {status}" if status else "wrote no {output} file"
                raise EarmarkError(f"{log.read().decode(errors='replace').strip()}\nThe command {cause}".strip())
            with uncharged():
                labels = read_file(output, format, Layout.of(self.columns, self.label)).with_mapping(self.map)
        if len(labels.timelines) > 1:
            raise EarmarkError(f"The command labelled {len(labels.timelines)} recordings, and was given one")
        return next(iter(labels.timelines.values()), Timeline())
