"""Tables whose first column is a recording's id: of tags, or of the recordings in a split."""

from collections.abc import Collection, Mapping
from pathlib import Path

from ..cases import fold
from ..errors import InputError, at_line, quote, some, warn
from ..ids import match_ids
from .rows import read_cells
from .text import restore_formula

Tags = dict[str, dict[str, str]]


def read_tags(path: Path) -> Tags:
    """Each recording's value of each tag. The header names the tags. A value keeps its first letter case."""
    rows = read_cells(path)
    if not rows or len(rows[0][1]) < 2:
        raise at_line(path, 1, "a table of tags needs a header, a column of recording ids and a column for each tag")
    (first_line, header), *body = rows
    names = header[1:]
    if len(set(names)) < len(names) or "" in names:
        raise at_line(path, first_line, "each tag needs a name of its own in the header")
    tags: Tags = {}
    spellings: dict[tuple[str, str], str] = {}
    for line, row in body:
        if len(row) > len(header):
            raise at_line(path, line, f"expected {len(header)} cells and found {len(row)}")
        id_, *values = map(restore_formula, row + [""] * (len(header) - len(row)))
        own = {
            name: spellings.setdefault((name, fold(value)), value) for name, value in zip(names, values, strict=True)
        }
        if row != header and tags.setdefault(id_, own) != own:
            raise at_line(path, line, f"{quote(id_)} is listed again, with other tags")
    return tags


def match_tags(tags: Mapping[str, dict[str, str]], ids: Collection[str], source: object) -> Tags:
    found = {id_: tags[name] for name, id_ in match_ids(tags, set(ids)).items()}
    missing = [id_ for id_ in ids if id_ not in found]
    if len(missing) == len(ids):
        raise InputError(f"{source}: its first column has {some(tags) or 'no id'}, and the recordings are {some(ids)}")
    if missing:
        warn(f"{source} has no row for {some(missing)}, so their tags are empty")
    return found


def read_ids(path: Path, known: Collection[str]) -> list[str]:
    """The ids in a text file or in a table's first column. A first row that names no recording is a header."""
    rows = [(line, restore_formula(row[0])) for line, row in read_cells(path)]
    ids = match_ids([name for _, name in rows], known)
    if len(rows) > 1 and ids[rows[0][1]] not in known:
        heading = rows.pop(0)[1]
        if any(map(str.isdigit, heading)):
            warn(f"{path}: there is no recording {quote(heading)}, so that row is taken for a header")
    for line, name in rows:
        if ids[name] not in known:
            raise at_line(path, line, f"the corpus has no recording {quote(name)}")
    return [ids[name] for _, name in rows]
