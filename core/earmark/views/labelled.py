"""What `segment` prints: labels, counts and the archive's summary."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from earmark.decision import Record
from earmark.labelling.destinations import as_text, prepare_timeline
from earmark.labelling.live import STANDARD_INPUT
from earmark.labelling.receipts import write_own
from earmark.labelling.results import FileResult, FileResults
from earmark.labelling.summary import summarise
from earmark.views.listings import segment_sheet, summary_sheet
from earmark.views.sheets import as_csv, print_sheet, print_sheets
from earmark.views.terminal import plain, print_json, tell
from earmark_scorer import Format, InputError, Timeline
from earmark_scorer.formats.score_tables import format_scores

_MOST_TOLD = 10


def print_results(results: Sequence[FileResult], writer: Format | None) -> None:
    done = [result for result in results if result.timeline is not None]
    if tables := [(result.scores, result.start_s) for result in done if result.scores is not None]:
        if len(tables) > 1:
            raise InputError("The scores of several files need --out DIR or --json")
        print("".join(format_scores(*tables[0])), end="")
    elif writer:
        print(as_text({result.id: prepare_timeline(result, writer) for result in done}, writer), end="")
    else:
        print_sheets(segment_sheet(str(result.audio), list(result.timeline or ())) for result in done)


def tell_choices(results: Sequence[FileResult]) -> None:
    """Each failure, and which stream was heard where there was a choice."""
    chosen = [result for result in results if result.chosen and result.status == "labelled"]
    for result in chosen[:_MOST_TOLD]:
        tell(f"{result.audio}: heard {result.chosen}")
    if len(chosen) > _MOST_TOLD:
        tell(f"{len(chosen) - _MOST_TOLD} more files had a choice of streams; --json says which was heard")
    for result in results:
        if result.error:
            tell(f"Error: {result.error}")


def tell_counts(results: FileResults, out: str | None) -> None:
    counts = [f"{count} {status}" for status, count in Counter(result.status for result in results).items()]
    if suffixes := Counter(path.suffix.lower() or "no suffix" for path in results.skipped):
        kinds = ", ".join(f"{count} {suffix}" for suffix, count in suffixes.most_common(_MOST_TOLD))
        counts.append(f"{len(results.skipped)} skipped ({kinds})")
    if out is not None:
        tell(f"{Path(out)}: {', '.join(counts)}")
    elif results.skipped:
        tell(", ".join(counts))
    if any(result.status == "kept" for result in results):
        tell("A kept file was corrected or written by someone else. Move it away to label its audio anew.")


def write_summary(results: Sequence[FileResult], path: Path, *, show: bool, as_json: bool = False) -> None:
    """The suffix chooses JSON or tabs in place of CSV. Where standard output holds labels, the totals go to errors."""
    summary, suffix = summarise(results), path.suffix.lower()
    table = summary.to_table()
    text = json.dumps(table, indent=1) if suffix == ".json" else as_csv(table, "\t" if suffix == ".tsv" else ",")
    write_own(path, text.encode(errors="replace"))
    if as_json:
        print_json(table)
    elif show:
        print_sheet(summary_sheet(summary.totals, summary.rows))
    else:
        tell(", ".join(f"{name.removesuffix('_s')} {seconds / 60:.1f} min" for name, seconds in summary.totals.items()))
    tell(f"Wrote {path}")


class LivePrinter:
    """Prints each record as it comes. A format that is not made of lines `waits` until the input ends."""

    def __init__(self, writer: Format | None, as_json: bool) -> None:
        self._writer, self._as_json = None if as_json else writer, as_json
        self._header = self._write([]) if self._writer else ""
        trial = [(0.0, 2.0, "sp"), (1.0, 3.0, "mu")]
        lines = (self._write([record]).removeprefix(self._header) for record in trial)
        self.waits = self._writer is not None and self._write(trial) != self._header + "".join(lines)
        self._started = False

    def take(self, record: Record) -> None:
        start, end, label = record
        if self._as_json:
            print(json.dumps({"start": start, "end": end, "label": label}), flush=True)
        elif self._writer is None:
            print(f"{start:.3f}\t{end:.3f}\t{plain(label)}", flush=True)
        elif not self.waits:
            text = self._write([record])
            print(text.removeprefix(self._header) if self._started else text, end="", flush=True)
        self._started = True

    def finish(self, result: FileResult) -> None:
        if self.waits or (self._writer and not self._started):
            print_results([result], self._writer)

    def _write(self, records: list[Record]) -> str:
        assert self._writer is not None
        return as_text({STANDARD_INPUT: Timeline(records)}, self._writer)
