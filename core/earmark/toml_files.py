"""Settings files: TOML checked against a dataclass, with every problem named by file and line."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, ClassVar, TypeVar, get_args, get_type_hints

from earmark_scorer import InputError

Shape = TypeVar("Shape")

_MOST_BYTES = 1_000_000
_MOST_PROBLEMS = 30


class Strict:
    """A base for the dataclasses of a settings file: a key that is no field is an error."""

    __pydantic_config__: ClassVar[dict[str, object]] = {"extra": "forbid", "allow_inf_nan": False}


def read_toml(path: Path, shape: type[Shape]) -> Shape:
    """The file as a `shape`. Keys that it lacks are refused."""
    from pydantic import TypeAdapter, ValidationError

    from earmark_scorer.formats.text import read_text

    try:
        if path.stat().st_size > _MOST_BYTES:
            raise InputError(f"{path}: a settings file may have at most {_MOST_BYTES:,} bytes")
        content = tomllib.loads(read_text(path))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: {error}") from None
    try:
        return TypeAdapter(shape).validate_python(content)
    except ValidationError as error:
        faults = {locate(path, fault["loc"]): _cause(fault, shape) for fault in reversed(error.errors())}
        raise all_at_once([f"{where}: {cause}" for where, cause in reversed(faults.items())]) from None


def locate(path: Path, keys: Sequence[int | str]) -> str:
    """The file and the line of a value such as `("systems", 2, "name")`, as nearly as it can be found."""
    text, at = path.read_text("utf-8-sig", "replace"), 0
    for key, following in zip(keys, [*keys[1:], None], strict=False):
        name = re.escape(str(key))
        tables = list(re.finditer(rf"^[ \t]*\[\[{name}\]\]", text, re.MULTILINE))
        if isinstance(following, int) and following < len(tables):
            at = tables[following].start()
        elif isinstance(key, str) and (found := re.compile(rf"(?<![\w-]){name}[\"']?[ \t]*[=\].]").search(text, at)):
            at = found.start()
    return f"{path}, line {text.count(chr(10), 0, at) + 1}"


def all_at_once(problems: Sequence[str], heading: str = "") -> InputError:
    """One error that lists several problems."""
    problems = list(dict.fromkeys(problems))
    if len(problems) == 1:
        return InputError(problems[0])
    lines = [f"{heading}{len(problems)} problems:", *problems[:_MOST_PROBLEMS]]
    if len(problems) > _MOST_PROBLEMS:
        lines.append(f"and {len(problems) - _MOST_PROBLEMS} more")
    return InputError("\n  ".join(lines))


def _cause(fault: Any, shape: Any) -> str:
    keys = [key for key in fault["loc"] if isinstance(key, str) and "[" not in key and key not in ("str", "int")]
    if fault["type"] != "unexpected_keyword_argument":
        return f"{'.'.join(keys)}: {fault['msg'][0].lower()}{fault['msg'][1:]}"
    for key in keys[:-1]:
        hint = get_type_hints(shape).get(key)
        shape = next(filter(is_dataclass, [hint, *get_args(hint)]), shape)
    return f"unknown key {keys[-1]!r}. Choose from: {', '.join(field.name for field in fields(shape))}"
