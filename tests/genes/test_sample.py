import subprocess
from datetime import timedelta

from django.utils import timezone

from genes.actions.projects import ensure_project
from genes.evidence.cases import failure_classes, read_cases
from genes.evidence.people import submitters
from genes.evidence.rules import Suite
from genes.models import Event, GeneEvaluation, GeneRevision, Outcome
from genes.results import result_of
from genes.sample.history import create_sample
from skills.store import read_folder
from tests.evidence import configure
from tests.factories import fresh
from tests.gitrepo import GitRepo


def newest_script(slug, path, folder):
    revision = GeneRevision.objects.filter(skill_slug=slug).latest("version")
    script = folder / "script.sh"
    script.write_bytes(read_folder(revision.snapshot)[path].data)
    return ["sh", script]


def test_the_sample_shows_a_live_hotfix_a_rollback_and_waiting_revisions(db):
    project = create_sample()

    gene = project.genes.get(skill_slug="migration-review")
    assert project.is_sample
    assert (gene.live_revision.version, gene.live_revision.parent_revision.version) == (4, 2)
    assert gene.waiting_revision.version == 6
    assert gene.waiting_revision.parent_edges.get().parent_revision == gene.live_revision
    assert gene.events.filter(kind=Event.Kind.ROLLBACK).count() == 1
    assert project.genes.filter(waiting_revision__isnull=False).count() == 4
    assert not any(revision.warnings for revision in GeneRevision.objects.all())


def test_automatic_selection_can_be_tried_on_the_sample(db):
    gene = create_sample().genes.get(skill_slug="migration-review")
    [key] = [key for key, name in submitters(gene.project_id).items() if name.startswith("Sample CI")]

    configure(gene, suite=Suite("sample-cases", "1", "task_success_rate"), trusted=[key], automatic=True)

    assert fresh(gene).live_revision.version == 6


def test_the_sample_has_an_experiment_with_a_sound_winner(db):
    result = result_of(create_sample().genes.get(skill_slug="incident-update").experiment)

    assert (result.winner.version, result.samples, result.verdict.split_is_off) == (3, 400, False)


def test_the_sample_happened_over_past_days_in_the_order_told(db):
    project = create_sample()

    experiment = project.genes.get(skill_slug="incident-update").experiment
    for moments in (
        list(project.events.order_by("pk").values_list("at", flat=True)),
        list(GeneRevision.objects.order_by("pk").values_list("created_at", flat=True)),
        list(project.genes.order_by("pk").values_list("updated_at", flat=True)),
        [experiment.started_at, Outcome.objects.latest("reported_at").reported_at],
    ):
        assert moments == sorted(moments)
        assert moments[0] + timedelta(days=1) < moments[-1] < timezone.now() - timedelta(hours=1)


def test_nothing_in_the_sample_passes_for_real(db):
    create_sample()

    assert set(GeneEvaluation.objects.values_list("eval_name", flat=True)) == {"Sample data"}
    names = {*GeneRevision.objects.values_list("created_by", flat=True), *Event.objects.values_list("actor", flat=True)}
    assert all(name.startswith("Sample ") for name in names)


def test_each_score_agrees_with_its_cases(db):
    create_sample()

    results = GeneEvaluation.objects.order_by("revision__skill_slug", "revision__version")
    assert [result.failure_count for result in results] == [3, 10, 9, 19, 8, 4, 1, 12, 5, 4]
    for result in results:
        cases = read_cases(result.result_json)
        assert sum(case.passed for case in cases) / len(cases) == result.score
        assert failure_classes(result.result_json).total() == result.failure_count


def test_the_sample_is_made_once_and_never_in_a_real_project(db):
    real = ensure_project(slug="sample")

    sample = create_sample()

    assert create_sample() == sample != real
    assert (sample.genes.count(), real.genes.count()) == (4, 0)


def test_the_sample_scripts_work(db, tmp_path):
    create_sample()
    (tmp_path / "a.sql").write_text("CREATE UNIQUE INDEX i ON t (c);\nCREATE INDEX CONCURRENTLY j ON t (c);\n")
    repo = GitRepo(tmp_path / "repo")
    repo.commit({"a": "a"}, "Add a")

    find_risks = newest_script("migration-review", "scripts/find_risks.sh", tmp_path)
    assert subprocess.check_output([*find_risks, "a.sql"], cwd=tmp_path) == b"a.sql:1:CREATE UNIQUE INDEX i ON t (c);\n"
    changes = newest_script("release-notes", "scripts/changes.sh", tmp_path)
    assert subprocess.check_output(changes, cwd=repo.path).endswith(b" Add a\n")
