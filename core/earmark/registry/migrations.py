"""Bringing an older registry up to date. Each step takes a schema version to the next."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from earmark.registry import schema

if TYPE_CHECKING:
    from alembic.operations import Operations
    from sqlalchemy import Connection

STEPS: dict[int, Callable[[Operations], None]] = {}


def migrate(connection: Connection, version: int) -> None:
    """Apply every step from `version` on, inside the caller's transaction."""
    from alembic.migration import MigrationContext
    from alembic.operations import Operations

    for step in range(version, schema.VERSION):
        STEPS[step](Operations(MigrationContext.configure(connection)))
    connection.exec_driver_sql(f"PRAGMA user_version = {schema.VERSION}")
