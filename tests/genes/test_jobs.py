import threading
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone
from django_tasks_db.models import DBTaskResult

from genes import jobs
from genes.actions.runs import reap, resume_run, start_run, stop_run
from genes.llm import Client
from genes.llm.agent import FinalAnswer
from genes.models.evolver import Run
from genes.tasks.runs import work_on_run
from skills.access import OPERATOR, Actor
from skills.errors import Conflict, Forbidden
from tests.model_server import HANG, needs_sandbox, scripted_model

pytestmark = [needs_sandbox, pytest.mark.django_db(transaction=True)]
OK = {"text": "ok"}


def ask_twice(job):
    for key in ("first", "second"):
        if key not in job.run.state:
            job.run.state[key] = Client(job.budget).ask(FinalAnswer, "Answer.", key).text
            job.save(f"Asked the {key}")
    return jobs.Outcome(True, "Both answered.")


@pytest.fixture
def model(settings, monkeypatch):
    monkeypatch.setattr(jobs, "import_string", lambda path: ask_twice)
    with scripted_model(settings) as server:
        yield server


@pytest.fixture
def run(model, project):
    return start_run(project=project, kind="evolve", title="Ask", request={}, actor=OPERATOR)


def in_another_thread(work):
    thread = threading.Thread(target=lambda: (work(), connection.close()))
    thread.start()
    return thread


def test_a_run_is_queued_for_the_worker_and_done_once(model, run):
    model.script(FinalAnswer=OK)
    queued = DBTaskResult.objects.get(queue_name="long")
    for _ in range(2):
        work_on_run.call(*queued.args_kwargs["args"])
    run.refresh_from_db()
    assert (run.status, run.message, run.tokens, len(model.requests)) == ("passed", "Both answered.", 30, 2)


def test_stop_ends_a_call_and_resume_repeats_no_finished_work(model, run):
    model.script(FinalAnswer=[OK, HANG, OK])
    stopper = in_another_thread(lambda: model.hanging.wait(60) and stop_run(run=Run.objects.get(), actor=OPERATOR))
    jobs.execute(run)
    stopper.join()
    assert (run.status, run.state) == ("stopped", {"first": "ok"})

    resume_run(run=run, actor=OPERATOR, background=False)
    jobs.execute(run)
    assert (run.status, run.tokens) == ("passed", 30)
    assert [prompt.split()[-1] for prompt in model.prompts()] == ["first", "second", "second"]


def test_a_run_stopped_in_the_queue_never_starts(model, run):
    stop_run(run=run, actor=OPERATOR)
    jobs.execute(run)
    assert (run.status, model.requests) == ("stopped", [])


def test_a_provider_fault_pauses_the_run(model, run):
    model.script(FinalAnswer=429)
    jobs.execute(run)
    assert (run.status, run.resumable) == ("paused", True)
    assert "limiting requests" in run.message


@pytest.mark.parametrize(("silent", "status"), [(10, "running"), (120, "interrupted")])
def test_a_silent_worker_is_taken_for_dead_and_nothing_is_queued(run, silent, status):
    Run.objects.update(status="running", heartbeat_at=timezone.now() - timedelta(seconds=silent))
    run.refresh_from_db()
    reap(run)
    assert (run.status, DBTaskResult.objects.count()) == (status, 1)


def test_a_worker_taken_for_dead_can_no_longer_write(model, run):
    def resumed_elsewhere(prompt):
        in_another_thread(lambda: Run.objects.update(attempt=2, message="Another worker")).join()
        return OK

    model.script(FinalAnswer=resumed_elsewhere)
    jobs.execute(run)
    assert (run.status, run.message, run.state) == ("running", "Another worker", {})


def test_only_an_editor_controls_a_run_and_a_queued_one_cannot_resume(run, project):
    viewer = Actor("vi", "user:1", "viewer", project.pk)
    for action in (stop_run, resume_run):
        with pytest.raises(Forbidden):
            action(run=run, actor=viewer)
    with pytest.raises(Conflict):
        resume_run(run=run, actor=OPERATOR)
    assert (run.status, run.attempt) == ("queued", 1)


def test_without_a_model_no_run_starts(project):
    with pytest.raises(Conflict, match="Set SKILLGENE_MODEL"):
        start_run(project=project, kind="evolve", title="Ask", request={}, actor=OPERATOR)
    assert not Run.objects.exists()
