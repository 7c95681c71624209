"""Label files that other tools and people wrote, in the data folder beside the checkout."""

import re

import pytest
from pytest import approx

from earmark_scorer import read_uem, score
from earmark_scorer.files import read_as_written
from support import SHARED

pytestmark = pytest.mark.shared
FORMATS, SMAD = SHARED / "annotations" / "formats", SHARED / "annotations" / "avaspeech-smad"


def test_the_avaspeech_smad_table():
    rows = re.findall(r"^\| (\S+) \| ([\d.]+) \| (.*) \|$", (SMAD.parent / "README.md").read_text(), re.MULTILINE)
    assert len(rows) == 6
    for system, collar, expected in rows:
        found = score(SMAD / "reference.rttm", SMAD / f"{system}.rttm", uem=SMAD / "all.uem", collar_s=float(collar))
        assert "{ser:.4f} | {fala:.4f} | {nist:.4f} | {scored_seconds:.3f}".format(**found.to_json()) == expected


def plainly_read(path):
    """Each file's records by its known layout, with none of the product's detection."""
    if path.suffix == ".TextGrid":
        text = path.read_text("utf-16" if "utf16" in path.name else "utf-8")
        long = re.findall(r'xmin = (\S+)\s+xmax = (\S+)\s+text = "((?:[^"]|"")*)"', text)
        short = re.findall(r'^([\d.]+)\n([\d.]+)\n"(.*)"$', text.partition('"TextTier"')[0], re.MULTILINE)
        return [
            (float(a), float(b), label.replace('""', '"').strip()) for a, b, label in long or short if label.strip()
        ]
    lines = path.read_text("utf-8").splitlines()
    if path.suffix == ".rttm":
        rows = [line.split() for line in lines if line.startswith("SPEAKER")]
        return [(float(row[3]), float(row[3]) + float(row[4]), row[7]) for row in rows]
    rows = [line.split("," if "ava_ref" in path.name else None if path.suffix == ".lab" else "\t") for line in lines]
    rows = [row for row in rows if row[0] not in ("\\", "filename", "labels") and row[1]]
    if path.parent.name == "ina":
        rows = [[start, end, label] for label, start, end in rows]
    unit = 1e7 if path.name.endswith("0001.lab") else 1
    rows = [[*row, ""] if len(row) == 2 else row[-3:] for row in rows]
    return [(float(a.replace(",", ".")) / unit, float(b.replace(",", ".")) / unit, label) for a, b, label in rows]


def test_every_label_file_reads_correctly():
    files = [path for path in FORMATS.glob("*/*") if path.parent.name != "licences" and path.suffix != ".saved"]
    assert len(files) > 40
    for path in files:
        if path.suffix == ".uem":
            rows = [line.split() for line in path.read_text().splitlines() if line.strip() and line[0] != ";"]
            found = [(id_, *span) for id_, spans in read_uem(path).items() for span in spans]
            assert found == [(row[0], float(row[2]), float(row[3])) for row in rows], path
        else:
            found = [record for timeline in read_as_written(path).timelines.values() for record in timeline]
            tidy = (
                sorted((round(a, 6), round(b, 6), label) for a, b, label in one) for one in (found, plainly_read(path))
            )
            assert next(tidy) == next(tidy), path


@pytest.mark.filterwarnings("ignore::earmark_scorer.EarmarkWarning")
def test_miss_and_false_alarm_match_md_evals_saved_output():
    folder = FORMATS / "rttm"
    saved = (folder / "SCTK__sd_test1.output.saved").read_text().rpartition("for ALL")[2]
    files = [folder / f"SCTK__sd_test1.{name}" for name in ("ref.rttm", "sys.rttm", "uem")]
    found = score(*files[:2], uem=files[2], collar_s=0).to_json()
    theirs = [float(re.search(rf"{name} SPEAKER TIME =\s*([\d.]+)", saved)[1]) for name in ("MISSED", "FALARM")]
    assert [found["miss_seconds"], found["false_alarm_seconds"]] == approx(theirs, abs=0.01)
