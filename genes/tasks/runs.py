from django_tasks import task

from genes.jobs import execute
from genes.models.evolver import Run


@task(queue_name="long")
def work_on_run(run_id: str, attempt: int) -> None:
    if run := Run.objects.filter(pk=run_id, attempt=attempt).first():
        execute(run)
