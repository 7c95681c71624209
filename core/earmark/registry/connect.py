"""Opening the registry file: one transaction at a time, and never a change to a file that is not ours."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from sqlalchemy import Connection, StaticPool, create_engine
from sqlalchemy.exc import DBAPIError

from earmark.registry import schema
from earmark.registry.migrations import migrate
from earmark_scorer import EarmarkError, InputError

_WAIT_S = 120  # for another campaign's write, which takes milliseconds


@contextmanager
def transaction(path: Path, *, write: bool) -> Iterator[Connection]:
    """A connection to the current schema. For reading, a missing or older registry is set up in memory."""
    try:
        with ExitStack() as stack:
            raw = stack.enter_context(closing(_opened(path, write)))
            if _version(raw, path) != schema.VERSION and not write:
                file, raw = raw, stack.enter_context(closing(sqlite3.connect(":memory:", isolation_level=None)))
                file.backup(raw)
            engine = create_engine("sqlite://", creator=lambda: raw, poolclass=StaticPool)
            connection = stack.enter_context(engine.connect())
            connection.exec_driver_sql("PRAGMA foreign_keys = ON")
            connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
            # Asked again under the lock: another campaign may have just created the tables.
            _bring_up_to_date(connection, _version(raw, path))
            yield connection
            connection.commit()
    except (sqlite3.Error, DBAPIError) as error:
        cause = getattr(error, "orig", error)
        if getattr(cause, "sqlite_errorname", "") in ("SQLITE_NOTADB", "SQLITE_CORRUPT", "SQLITE_CANTOPEN"):
            raise InputError(f"{path}: is no usable Earmark registry ({cause})") from None
        raise EarmarkError(f"{path}: cannot {'write' if write else 'read'} the registry ({cause})") from None


def _opened(path: Path, write: bool) -> sqlite3.Connection:
    if write:
        path.parent.mkdir(parents=True, exist_ok=True)
    elif not path.exists():
        return sqlite3.connect(":memory:", isolation_level=None)
    # SQLite takes a one-byte file for an empty database, and would overwrite it.
    if path.is_file() and path.stat().st_size == 1:
        raise InputError(f"{path}: is no Earmark registry")
    # Never mode=ro: after a crash, the first reader has to roll the unfinished write back.
    uri = f"{path.absolute().as_uri()}?mode={'rwc' if write else 'rw'}"
    return sqlite3.connect(uri, _WAIT_S, isolation_level=None, uri=True)


def _version(raw: sqlite3.Connection, path: Path) -> int:
    """The schema version, or 0 for an empty file."""
    query = "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    [(owner, version, tables)] = raw.execute(query).fetchall()
    if owner != schema.APPLICATION_ID and (owner or version or tables):
        raise InputError(f"{path}: is some other program's database, and no Earmark registry")
    if version > schema.VERSION:
        raise InputError(
            f"{path}: is from a newer Earmark (format {version}; this one reads {schema.VERSION}). Upgrade"
        )
    return int(version)


def _bring_up_to_date(connection: Connection, version: int) -> None:
    if version == 0:
        schema.metadata.create_all(connection)
        connection.exec_driver_sql(f"PRAGMA application_id = {schema.APPLICATION_ID}")
        connection.exec_driver_sql(f"PRAGMA user_version = {schema.VERSION}")
    elif version < schema.VERSION:
        migrate(connection, version)
