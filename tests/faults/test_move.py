"""From SQLite to PostgreSQL."""

import json
import random
from datetime import UTC, datetime
from uuid import UUID

import psycopg
import pytest

from tests.faults.programs import capped
from tests.faults.site import scan
from tests.faults.workload import FULL, Reviewer
from tests.gitrepo import GitRepo, skill_md
from tests.server import wait_until

AWKWARD = "tab\t, backslash \\N \\., CR\r, 茶 and 🍵\n\\.\n"
MEGABYTES = 400 if FULL else 10


def as_in_sqlite(value, stored):
    """PostgreSQL's `value` and SQLite's `stored`, in forms that are equal if nothing was lost."""
    if isinstance(value, datetime):
        return value, datetime.fromisoformat(stored).replace(tzinfo=UTC)
    return value.hex if isinstance(value, UUID) else value, stored


def assert_same_rows(old, new):
    tables = old.query("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
    for table in {name for (name,) in tables} - {"django_migrations"}:
        names, kinds = zip(
            *new.query(f"SELECT column_name, data_type FROM information_schema.columns WHERE table_name = '{table}'"),
            strict=True,
        )
        [(key,)] = old.query(f"SELECT name FROM pragma_table_info('{table}') WHERE pk")
        select = f"SELECT {', '.join(map(json.dumps, names))} FROM {table} ORDER BY {key}"
        for before, after in zip(old.query(select), new.query(select), strict=True):
            for name, kind, stored, value in zip(names, kinds, before, after, strict=True):
                got, expected = as_in_sqlite(value, json.loads(stored) if kind == "jsonb" and stored else stored)
                assert got == expected, (table, name)


@pytest.mark.own_database
def test_everything_moves_and_work_goes_on(new_site, clean, postgres, tmp_path):
    old, dice = new_site("synced", "sqlite").start(), random.Random(0)
    new = new_site("empty", database=postgres.new_database(), DATA_DIR=old.data)
    with old.client() as http:
        old.sign_in(http)
        scan(old, http)
        reviewer = Reviewer(old, http)
        project, gene, revision = reviewer.choice(0)
        reviewer.attempt().raise_for_status()
        result = {"revision_id": revision, "metric_name": "taste", "score": 0.1 + 0.2, "result_json": {AWKWARD: [1e-9]}}
        http.post(f"/projects/{project}/genes/{gene}/evaluations", json=result).raise_for_status()
        cookies = http.cookies
    files = {f"s{n}/noise.bin": dice.randbytes(5 << 20) for n in range(MEGABYTES // 5)}
    files |= {f"s{n}/SKILL.md": skill_md(f"s{n}", AWKWARD) for n in range(MEGABYTES // 5)}
    repo = GitRepo(tmp_path / "large")
    repo.git("config", "core.compression", "0")
    repo.commit(files | {"s0/empty": b""})
    old.run("sync_skills", repo, "--adopt")
    wait_until(lambda: old.count("django_tasks_database_dbtaskresult WHERE status = 'SUCCESSFUL'"), "the scan")

    assert "is in use. Stop the server first" in new.refusal("copy_to_postgresql", old.file)
    old.stop()
    old.query("INSERT INTO auth_group (id, name) VALUES (70, 'deleted')")
    old.query("DELETE FROM auth_group")
    with capped(new, 192):
        new.run("copy_to_postgresql", old.file)

    assert_same_rows(old, new)
    assert new.query("INSERT INTO auth_group (name) VALUES ('next') RETURNING id") == [(71,)]
    with pytest.raises(psycopg.IntegrityError, match="append-only"):
        new.query("DELETE FROM genes_event")
    assert "is not empty" in new.refusal("copy_to_postgresql", old.file)

    for site in (old, new):
        with site.start().client(cookies=cookies) as http:
            assert http.get("/p/default/review/").status_code == 200
            Reviewer(site, http).finish()
        site.stop()
    new.check(old.state())


@pytest.mark.own_database
def test_a_source_that_cannot_be_copied_leaves_the_target_empty(new_site, clean, postgres):
    old, new = new_site("synced", "sqlite"), new_site("empty", database=postgres.new_database())
    assert "as a Skillgene database" in new.refusal("copy_to_postgresql", clean.rows)
    old.query("UPDATE genes_gene SET description = 'a' || char(0) || 'b'")
    assert "cannot hold a row of genes_gene" in new.refusal("copy_to_postgresql", old.file)
    old.query("DELETE FROM django_migrations WHERE app = 'sessions'")
    assert "another version" in new.refusal("copy_to_postgresql", old.file)

    assert new.count("auth_permission") == old.count("auth_permission")
    new.check(clean.empty)
