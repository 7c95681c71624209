"""Every built-in metric by name, and the names that ask for one class or for other parameters."""

import ast
import re
from collections.abc import Iterable, Mapping
from dataclasses import fields, replace

from ..errors import InputError, quote
from ..vocabulary import meaning
from .curves import CurveMeasure, area_under_roc, equal_error_rate
from .events import BoundaryF1, EventF1, Matching, SegmentF1
from .measure import Measure
from .times import METRICS

MEASURES: dict[str, Measure] = {
    **METRICS,
    "segment_f1": SegmentF1(),
    "event_f1": EventF1(),
    "boundary_f1": BoundaryF1(),
    "auc": CurveMeasure(area_under_roc, rising=True),
    "eer": CurveMeasure(equal_error_rate, rising=False),
}


def find_measure(name: str, measures: Mapping[str, Measure], layers: Iterable[str] = ()) -> Measure:
    """The metric that a name such as `f1`, `f1_mu` or `event_f1(tolerance_s=0.5)` stands for."""
    for spelling in (name, name.lower()):
        if spelling in measures:
            return measures[spelling]
    if call := re.fullmatch(r"(.+?)\((.*)\)", name):
        return _set_parameters(call[1], find_measure(call[1], measures, layers), call[2])
    classes = tuple(layers)
    for base, measure in measures.items():
        if name.lower().startswith(f"{base}_"):
            labels = meaning(name[len(base) + 1 :], classes)
            if len(labels) == 1 and labels[0] in classes and (narrowed := measure.of_class(labels[0])):
                return narrowed
    raise InputError(
        f"There is no metric {quote(name)}. Choose from: {', '.join(measures)}. "
        "Add a scored layer for its own figure, as in f1_sp"
    )


def _set_parameters(name: str, measure: Measure, text: str) -> Measure:
    if not isinstance(measure, Matching):
        raise InputError(f"The metric {name} has no parameters")
    known = [field.name for field in fields(measure) if field.name != "only"]
    values = {}
    for setting in filter(str.strip, text.split(",")):
        key, _, value = (part.strip() for part in setting.partition("="))
        if key not in known:
            raise InputError(f"The metric {name} has no parameter {quote(key)}. Its parameters: {', '.join(known)}")
        try:
            values[key] = ast.literal_eval(value.capitalize())
        except (SyntaxError, ValueError):
            raise InputError(f"{name}: {key} must be a number, true or false, not {quote(value)}") from None
    return replace(measure, **values)
