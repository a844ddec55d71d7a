import io
import sqlite3
from contextlib import closing

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

pytestmark = pytest.mark.django_db(transaction=True)
sqlite_only = pytest.mark.skipif(connection.vendor != "sqlite", reason="backup copies SQLite databases")


def back_up(path):
    call_command("backup", path, stdout=io.StringIO())


def query(path, sql):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(sql).fetchall()


@sqlite_only
def test_a_backup_holds_what_was_committed_while_another_writes(gene, tmp_path):
    target = tmp_path / "it's a copy.db"
    back_up(target)
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as writer:
        writer.execute("UPDATE skills_project SET name = 'committed'")
        writer.commit()
        writer.execute("UPDATE skills_project SET name = 'unfinished'")
        back_up(target)
    assert list(tmp_path.iterdir()) == [target]
    assert target.stat().st_mode & 0o777 == 0o600
    assert query(target, "SELECT name FROM skills_project") == [("committed",)]
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        query(target, "DELETE FROM genes_generevision")


@sqlite_only
def test_a_failed_backup_keeps_the_earlier_one(tmp_path):
    def fail(*_):
        raise OSError(28, "No space left on device")

    back_up(target := tmp_path / "copy.db")
    earlier = target.read_bytes()
    with connection.execute_wrapper(fail), pytest.raises(CommandError, match="No space left"):
        back_up(target)
    assert (list(tmp_path.iterdir()), target.read_bytes()) == ([target], earlier)


@sqlite_only
def test_only_a_backup_is_ever_replaced(tmp_path):
    (notes := tmp_path / "notes.txt").write_text("Mine")
    refusals = {
        connection.settings_dict["NAME"]: "the live database",
        notes: "not an earlier backup",
        tmp_path: "not a file",
        tmp_path / "nowhere" / "copy.db": "No such file",
    }
    for path, words in refusals.items():
        with pytest.raises(CommandError, match=words):
            back_up(path)
    assert notes.read_text() == "Mine"


@pytest.mark.skipif(connection.vendor == "sqlite", reason="needs PostgreSQL")
def test_postgresql_is_sent_to_pg_dump(tmp_path):
    with pytest.raises(CommandError, match="pg_dump"):
        back_up(tmp_path / "copy.db")
