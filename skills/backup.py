"""A consistent copy of the SQLite database, taken while others write to it."""

import os
import tempfile
from pathlib import Path

from django.db import DatabaseError, connection

from skills.errors import Conflict, Invalid

_SQLITE_HEADER = b"SQLite format 3\0"


def back_up(target: Path) -> int:
    """Write the copy and return its size. `target` appears, or replaces an earlier backup, only once it is whole."""
    if connection.vendor != "sqlite":
        raise Conflict("This installation uses PostgreSQL. Back it up with pg_dump.")
    database, target = Path(connection.settings_dict["NAME"]).resolve(), target.resolve()
    if not database.exists():
        raise Conflict(f"There is no database at {database}. Is SKILLGENE_DATA_DIR set as it is for the server?")
    try:
        _check_replaceable(target, database)
        with tempfile.TemporaryDirectory(prefix=".backup-", dir=target.parent) as scratch:
            copy = Path(scratch, "partial")
            copy.touch(mode=0o600)
            # One read transaction. Unlike a page-by-page copy, it leaves out free pages and whatever they once held.
            with connection.cursor() as cursor:
                cursor.execute("VACUUM INTO %s", [str(copy)])
            _flush(copy)
            copy.replace(target)
        _flush(target.parent)
    except OSError as error:
        raise Invalid(f"Cannot write {target}: {error.strerror}.") from error
    except DatabaseError as error:
        raise Conflict(f"The backup failed, and {target} was left as it was: {error}.") from error
    return target.stat().st_size


def _check_replaceable(target: Path, database: Path) -> None:
    if str(target) in {f"{database}{suffix}" for suffix in ("", "-wal", "-shm", "-journal")}:
        raise Invalid(f"{target} is the live database. Name another file.")
    if Path(f"{target}-wal").exists():
        raise Invalid(f"{target} is a database in use. Name another file.")
    if not target.exists():
        return
    if not target.is_file():
        raise Invalid(f"{target} is not a file. Name the file to write.")
    with target.open("rb") as file:
        if file.read(len(_SQLITE_HEADER)) not in (b"", _SQLITE_HEADER):
            raise Invalid(f"{target} exists and is not an earlier backup. Name another file.")


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
