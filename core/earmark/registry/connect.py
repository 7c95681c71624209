"""Opening the registry file: one transaction at a time, and never a change to a file that is not ours."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path, PurePath
from urllib.parse import quote

from sqlalchemy import Connection, NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from earmark.registry import schema
from earmark_scorer import EarmarkError, InputError

_UNUSABLE = ("SQLITE_NOTADB", "SQLITE_CORRUPT", "SQLITE_CANTOPEN", "SQLITE_ERROR")
_WAIT_S = 120  # for another campaign's write, which takes milliseconds


class Database:
    """A registry file. For reading, one that is missing or of an older format is set up once in memory."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._raw: sqlite3.Connection | None = None
        self._copy: sqlite3.Connection | None = None
        self._engine = create_engine("sqlite://", creator=self._connect, poolclass=NullPool)

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[Connection]:
        """A connection to the current schema."""
        try:
            self._raw = self._choose(write)
            with self._engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA foreign_keys = ON")
                connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
                # Asked again under the lock: another campaign may have just created the tables.
                _bring_up_to_date(connection, _version(self._raw, self._path))
                yield connection
                connection.commit()
        except (sqlite3.Error, DBAPIError, UnicodeDecodeError) as error:
            cause = getattr(error, "orig", error)
            if getattr(cause, "sqlite_errorname", "SQLITE_CORRUPT") in _UNUSABLE:
                raise InputError(f"{self._path}: is no usable Earmark registry ({cause})") from None
            raise EarmarkError(f"{self._path}: cannot {'write' if write else 'read'} the registry ({cause})") from None

    def _connect(self) -> sqlite3.Connection | None:
        return self._raw

    def _choose(self, write: bool) -> sqlite3.Connection:
        if write:
            self._copy = None
        if self._copy is not None:
            return self._copy
        with ExitStack() as stack:
            file = stack.enter_context(closing(_open(self._path, write)))
            file.text_factory = _decode
            if _version(file, self._path) == schema.VERSION or write:
                stack.pop_all()
                return file
            self._copy = sqlite3.connect(":memory:", isolation_level=None, factory=_Kept)
            self._copy.text_factory = _decode
            file.backup(self._copy)
            return self._copy


class _Kept(sqlite3.Connection):
    """A database in memory, which lasts from one transaction to the next."""

    def close(self) -> None:
        """It is closed when it is collected."""


def _decode(text: bytes) -> str:
    """Damaged text must be readable, so that its checksum can find it out."""
    return text.decode(errors="replace")


def make_uri(path: PurePath, mode: str) -> str:
    """SQLite takes no host, so a Windows share keeps both its slashes within the path."""
    name = path.as_posix()
    return f"file://{'' if name.startswith('/') else '/'}{quote(os.fsencode(name), '/:')}?mode={mode}"


def _open(path: Path, write: bool) -> sqlite3.Connection:
    if write:
        path.parent.mkdir(parents=True, exist_ok=True)
    elif not path.exists():
        return sqlite3.connect(":memory:", isolation_level=None)
    # SQLite takes a one-byte file for an empty database, and would overwrite it.
    if path.is_file() and path.stat().st_size == 1:
        raise InputError(f"{path}: is no Earmark registry")
    # Never mode=ro: after a crash, the first reader has to roll the unfinished write back.
    return sqlite3.connect(make_uri(path.absolute(), "rwc" if write else "rw"), _WAIT_S, isolation_level=None, uri=True)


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
        from earmark.registry.migrations import migrate

        migrate(connection, version)
