"""The scorer's names that plugins take from `earmark`, and that load without numpy."""

from earmark_scorer import LAYERS, EarmarkError, EarmarkWarning, InputError, Tally

__all__ = ["LAYERS", "EarmarkError", "EarmarkWarning", "InputError", "Tally"]
