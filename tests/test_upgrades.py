"""What a release stored must open, whole, in every later one.

Each file in data/releases was written by the release that it is named after, and is never made again.
"""

import hashlib
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import zstandard

from tests.server import Server

RELEASES = sorted((Path(__file__).parent / "data" / "releases").glob("*.sqlite3.zst"))


def stored_rows(database, like=None):
    """Every row of the product's tables; with `like`, only the tables and columns that it has."""
    with closing(sqlite3.connect(database)) as db:
        names = db.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'django_*'")
        tables = {name: "*" for (name,) in names if name.startswith(("skills_", "genes_", "auth_user"))}
        tables = {name: ", ".join(f'"{column}"' for column in like[name][0]) for name in like} if like else tables
        cursors = {name: db.execute(f"SELECT {columns} FROM {name}") for name, columns in tables.items()}
        return {name: ([each[0] for each in rows.description], set(rows)) for name, rows in cursors.items()}


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name.removesuffix(".sqlite3.zst"))
def test_a_released_database_opens_whole(release, tmp_path):
    server = Server(tmp_path, env={"DATABASE_URL": ""})
    database = tmp_path / "data" / "skillgene.sqlite3"
    database.parent.mkdir()
    database.write_bytes(zstandard.decompress(release.read_bytes()))
    before = stored_rows(database)

    server.run("verify")
    server.run("export_skills", tmp_path / "live", "--project", "sample")

    assert stored_rows(database, like=before) == before
    live = {
        path.parent.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in tmp_path.glob("live/*/SKILL.md")
    }
    assert live == json.loads(release.with_name(release.name.replace(".sqlite3.zst", ".live.json")).read_text())
