"""A plugin's parameters: its dataclass fields, read as JSON values and set from text or TOML."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from typing import Annotated, Any, get_type_hints

from earmark_scorer import InputError

FeatureName = Annotated[str, "feature"]
"""The type of a parameter that names features, so that a wrong name is refused before any work."""
SegmenterNames = Annotated[tuple[str, ...], "segmenter"]
"""The same for a list of other segmenters."""


def parameter_names(plugin: object) -> list[str]:
    if not is_dataclass(plugin):
        return []
    return [field.name for field in fields(plugin) if field.init and not field.metadata.get("local")]


def parameters_of(plugin: object) -> dict[str, Any]:
    """The parameters as JSON values. Raises InputError for one that JSON cannot hold."""
    parameters = {}
    for name in parameter_names(plugin):
        try:
            parameters[name] = json.loads(json.dumps(getattr(plugin, name), default=_as_json, allow_nan=False))
        except (TypeError, ValueError) as error:
            raise InputError(
                f"The parameter {name} cannot be stored ({error}). "
                "Use numbers, text, booleans, None, or tuples and dataclasses of those"
            ) from None
    return parameters


def names_of_kind(plugin: object, kind: str) -> list[str]:
    """The features or the segmenters that its parameters name."""
    wanted = {"feature": FeatureName, "segmenter": SegmenterNames}[kind]
    hints = _hints(plugin)
    values = [getattr(plugin, name) for name in parameter_names(plugin) if hints.get(name) == wanted]
    return [name for value in values for name in ([value] if isinstance(value, str) else value)]


def configure(name: str, plugin: Any, settings: Mapping[str, object]) -> Any:
    """A copy of the plugin with these parameters, each converted to its field's type."""
    known = parameter_names(plugin)
    for key in settings:
        if key not in known:
            raise InputError(f"{name} has no parameter {key!r}. Its parameters: {', '.join(known) or 'none'}")
    if not settings:
        return plugin
    hints = _hints(plugin)
    values = {
        key: _convert(value, hints.get(key, type(getattr(plugin, key))), f"{name}.{key}")
        for key, value in settings.items()
    }
    try:
        return replace(plugin, **values)
    except (InputError, ValueError) as error:
        raise InputError(f"{name}: {error}") from None


def parse_settings(texts: Iterable[str] | None) -> dict[str, str]:
    """`KEY=VALUE` options as a dictionary."""
    settings = {}
    for text in texts or ():
        key, equals, value = text.partition("=")
        if not equals or not key.strip():
            raise InputError(f"--set needs KEY=VALUE, not {text!r}")
        settings[key.strip()] = value.strip()
    return settings


def split_list(text: str) -> list[str]:
    """The parts between commas, other than those in brackets."""
    return [part.strip() for part in re.split(r",(?![^()]*\))", text)]


def _as_json(value: object) -> object:
    if is_dataclass(value) and not isinstance(value, type):
        return parameters_of(value)
    if hasattr(value, "__fspath__"):
        return str(value)
    raise TypeError(f"it is a {type(value).__name__}")


def _hints(plugin: object) -> dict[str, Any]:
    try:
        return get_type_hints(type(plugin), include_extras=True)
    except NameError:  # a type that is imported only for type checkers
        return {}


def _convert(value: object, hint: Any, where: str) -> object:
    from pydantic import PydanticUserError, TypeAdapter, ValidationError

    readings = [value]
    if isinstance(value, str):
        if value.lower() in ("none", "null"):
            readings.append(None)
        with suppress(ValueError):
            readings.append(json.loads(value))
        readings += [value.lower(), split_list(value)]
    try:
        adapter = TypeAdapter(hint)
    except PydanticUserError:
        raise InputError(f"{where} cannot be set: its type is no JSON value") from None
    reasons = []
    for reading in readings:
        try:
            converted = adapter.validate_python(reading)
        except ValidationError as error:
            reasons.append(error.errors()[0]["msg"])
        else:
            return converted
    raise InputError(f"{where} cannot be {value!r}: {reasons[0][0].lower()}{reasons[0][1:]}")
