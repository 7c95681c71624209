"""ELAN's annotation files. Only annotations with times of their own are read."""

from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from ..errors import InputError, RecordError, at_line
from ..timeline import Timeline
from .columns import ADD_LABEL
from .layout import Layout
from .records import only_timeline
from .text import unescape
from .tiers import label_tiers, make_tiers

_DOCUMENT = {
    "AUTHOR": "Earmark",
    "DATE": "2000-01-01T00:00:00Z",  # It is required, and a fixed one lets the same labels give the same file.
    "FORMAT": "3.0",
    "VERSION": "3.0",
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}


def read_elan(path: Path, layout: Layout) -> Timeline:
    document = _parse(path)
    slots = {slot.get("TIME_SLOT_ID"): slot.get("TIME_VALUE") for slot in document.iter("TIME_SLOT")}
    tiers, texts, spans = [], [], []
    try:
        for tier in document.iter("TIER"):
            for annotation in tier.iter("ALIGNABLE_ANNOTATION"):
                start, end = (slots[annotation.get(key)] for key in ("TIME_SLOT_REF1", "TIME_SLOT_REF2"))
                if start is not None and end is not None:
                    tiers.append(tier.get("TIER_ID", ""))
                    texts.append(unescape(annotation.findtext("ANNOTATION_VALUE", "").strip()))
                    spans.append((int(start) / 1000, int(end) / 1000))
        labels = [label or layout.label or "" for label in label_tiers(tiers, texts)]
        timeline = Timeline(sorted((*span, label) for span, label in zip(spans, labels, strict=True)))
    except (KeyError, ValueError, OverflowError) as error:
        raise InputError(f"{path}: an annotation's time slot is missing or is no number ({error})") from None
    except RecordError as error:
        raise InputError(f"{path}: {error.cause}") from None
    if labels and not any(labels):
        raise InputError(f"{path}: no annotation has any text; {ADD_LABEL}")
    return timeline


def _parse(path: Path) -> Element:
    try:
        document = ElementTree.parse(path).getroot()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except ElementTree.ParseError as error:
        raise at_line(path, error.position[0], f"this is no sound XML ({error.msg.partition(':')[0]})") from None
    except (LookupError, ValueError) as error:
        raise at_line(path, 1, str(error)) from None
    if document.tag != "ANNOTATION_DOCUMENT":
        raise at_line(path, 1, "this is no ELAN file")
    return document


def write_elan(path: Path, timelines: Mapping[str, Timeline], wav: Path | None = None) -> None:
    """`wav` is a recording beside the file, which ELAN then opens with it. Times are whole milliseconds."""
    document = Element("ANNOTATION_DOCUMENT", _DOCUMENT)
    header = SubElement(document, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    if wav is not None:
        link = f"./{quote(wav.name)}"
        SubElement(header, "MEDIA_DESCRIPTOR", MEDIA_URL=link, MIME_TYPE="audio/x-wav", RELATIVE_MEDIA_URL=link)
    order = SubElement(document, "TIME_ORDER")
    slots: list[tuple[int, str]] = []
    for name, intervals in make_tiers(only_timeline(timelines)).items():
        tier = SubElement(document, "TIER", LINGUISTIC_TYPE_REF="default-lt", TIER_ID=name)
        for start, end, text in intervals:
            number = len(slots) // 2 + 1
            ids = {"ANNOTATION_ID": f"a{number}", "TIME_SLOT_REF1": f"ts{2 * number - 1}"}
            ids["TIME_SLOT_REF2"] = f"ts{2 * number}"
            annotation = SubElement(SubElement(tier, "ANNOTATION"), "ALIGNABLE_ANNOTATION", ids)
            SubElement(annotation, "ANNOTATION_VALUE").text = text
            slots += [(round(start * 1000), ids["TIME_SLOT_REF1"]), (round(end * 1000), ids["TIME_SLOT_REF2"])]
    for milliseconds, id_ in sorted(slots):
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=id_, TIME_VALUE=str(milliseconds))
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(len(slots) // 2)
    kind = {"GRAPHIC_REFERENCES": "false", "LINGUISTIC_TYPE_ID": "default-lt", "TIME_ALIGNABLE": "true"}
    SubElement(document, "LINGUISTIC_TYPE", kind)
    ElementTree.indent(document)
    ElementTree.ElementTree(document).write(path, "UTF-8", xml_declaration=True)
