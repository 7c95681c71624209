"""pandas, which results can turn into and which Earmark does not depend on."""

from importlib import import_module
from typing import Any

from .errors import EarmarkError


def make_dataframe(data: object) -> Any:
    try:
        pandas = import_module("pandas")
    except ImportError:
        raise EarmarkError("A DataFrame needs pandas; install it with: pip install pandas") from None
    return pandas.DataFrame(data)
