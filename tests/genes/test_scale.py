"""What keeps pages quick in a large project, on the benchmarks' generated history."""

import json

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django_tasks_db.models import DBTaskResult

from genes.actions import index
from genes.actions.index import searched_texts
from genes.models import Gene, GeneRevision, SearchText
from genes.pages.tree import load_window
from genes.review import troubled, waiting
from genes.tasks import search
from genes.verify import find_faults
from skills.models import Blob
from skills.sql import run_sql
from tests.benchmarks.large import History, store
from tests.factories import fresh, make_gene, revise, skill_md
from tests.gitrepo import GitRepo
from tests.syncing import sync

PAGES = ["", "?state=differs", "?state=off", "?q=use", "review/", "review/skills/s0/", "activity/live/"]


def grow(project, numbers, revisions=3):
    store([History(project, f"s{n}", n, revisions, evaluations=4, size=200) for n in numbers])


def count_queries(client, address):
    client.get(address)
    with CaptureQueriesContext(connection) as queries:
        assert client.get(address).status_code == 200
    return len(queries)


def test_generated_history_is_sound(project):
    grow(project, range(3), revisions=7)
    assert list(find_faults()) == []
    assert [gene.skill_slug for gene in waiting(project)] == ["s0", "s2"]


def test_more_skills_cost_no_more_queries(project, admin_client):
    addresses = ["/projects/", *(f"/p/default/{page}" for page in PAGES)]
    grow(project, range(3))
    few = {address: count_queries(admin_client, address) for address in addresses}
    grow(project, range(3, 12))
    assert {address: count_queries(admin_client, address) for address in addresses} == few


def test_a_longer_history_costs_no_more_queries(project, admin_client):
    grow(project, [0], revisions=3)
    grow(project, [2], revisions=45)
    short, long = (count_queries(admin_client, f"/p/default/skills/{slug}/evolution/") for slug in ("s0", "s2"))
    assert long == short


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL scans a small table whatever its indexes.")
def test_the_queue_is_read_from_indexes(project):
    plan = waiting(project).explain()
    assert "genes_waiting" in plan
    assert "TEMP B-TREE" not in plan
    assert "unusual_skills" in troubled(project).explain()


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL scans a small table whatever its indexes.")
def test_a_search_finds_the_outdated_skills_by_their_index(project):
    with CaptureQueriesContext(connection) as queries:
        index.refresh_index(project.pk)
    assert "genes_to_index" in str(run_sql(f"EXPLAIN QUERY PLAN {queries[0]['sql']}"))


def test_a_window_of_the_tree_keeps_the_lines_from_above(gene):
    second, third = revise(gene, "B"), revise(gene, "C")
    revise(gene, "D", parent=third, joins=[(second, "merge")])
    rows = load_window(fresh(gene), 3).rows
    assert [row.graph.count('d="M20 0') + row.graph.count('d="M34 0') for row in rows] == [2, 2, 1]


def test_the_admin_finds_slugs_ids_hashes_and_text(project, admin_client):
    def found(table, term):
        return admin_client.get(f"/admin/{table}/", {"q": term}).context["cl"].result_count

    grow(project, [1, 10])
    terms = ["s1", '"s1"', GeneRevision.objects.first().pk, "REWORD", "nowhere-at-all"]
    assert [found("genes/generevision", term) for term in terms] == [3, 6, 1, 6, 0]
    sha256 = Blob.objects.first().pk
    assert [found("skills/blob", term) for term in (sha256, sha256[:9].upper(), sha256[1:], "%")] == [1, 1, 0, 0]


@pytest.mark.parametrize("skills", [1, 2])
def test_a_large_import_is_indexed_by_a_job(project, tmp_path, monkeypatch, skills):
    monkeypatch.setattr(search, "MANY_SKILLS", 2)
    repo, rows = GitRepo(tmp_path / "repo"), tmp_path / "rows.json"
    repo.commit({f"git-{n}/SKILL.md": skill_md(name=f"git-{n}") for n in range(skills)})
    rows.write_text(json.dumps([{"slug": f"row-{n}", "content": skill_md()} for n in range(skills)]))
    sync(repo)
    call_command("migrate_skills", rows)

    jobs = DBTaskResult.objects.all()
    for job in jobs:
        job.task.call(*job.args_kwargs["args"])
    assert (len(jobs), SearchText.objects.count()) == ((2, Gene.objects.count()) if skills == 2 else (0, 0))


def test_a_change_during_indexing_is_not_missed(gene, monkeypatch):
    def read_then_change(genes):
        texts = searched_texts(genes)
        revise(gene, "Use a compass.")
        return texts

    with monkeypatch.context() as patch:
        patch.setattr(index, "searched_texts", read_then_change)
        index.refresh_index(gene.project_id)
    index.refresh_index(gene.project_id)
    assert "compass" in SearchText.objects.get().in_content
    assert fresh(gene).in_search


def test_a_starting_server_queues_the_indexing_of_many_outdated_skills(project, monkeypatch):
    monkeypatch.setattr(search, "MANY_SKILLS", 2)
    make_gene(project, "tea")
    search.index_outdated()
    assert not DBTaskResult.objects.exists()

    make_gene(project, "jam")
    search.index_outdated()
    assert DBTaskResult.objects.get().args_kwargs["args"] == [project.pk.hex]
