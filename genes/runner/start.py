"""Starting an evaluation run."""

from django.conf import settings

from genes.actions.base import require_own
from genes.actions.runs import reap, start_run
from genes.models import Gene, GeneRevision, Run
from genes.runner.plan import THRESHOLD, make_plan
from genes.runner.state import Request, Side, Task
from skills.access import Actor, Role
from skills.errors import Invalid


def start_evaluation(
    *, gene: Gene, revision: GeneRevision, actor: Actor, threshold: float = THRESHOLD, background: bool = True
) -> Run:
    """In the background, the same run already under way is returned: a second click must not be paid for."""
    actor.require(Role.EDITOR, gene.project_id)
    require_own(gene, revision)
    if not 0 <= threshold <= 1:
        raise Invalid("threshold: must be a rate from 0 to 1. Write 80% as 0.8.")
    plan = make_plan(gene, revision)
    request = Request(
        sides={name: _side(each) for name, each in plan.sides.items()},
        source=_side(plan.source),
        tasks=[Task(name=case.name, prompt=case.prompt) for case in plan.cases],
        threshold=threshold,
        model=settings.MODEL,
    ).model_dump()
    for run in gene.runs.filter(kind=Run.Kind.EVALUATE, status__in=Run.ACTIVE) if background else ():
        reap(run)
        if run.active and run.request == request and not run.stop_requested:
            return run
    return start_run(
        project=gene.project,
        gene=gene,
        kind=Run.Kind.EVALUATE,
        title=f"Evaluation of v{revision.version}",
        request=request,
        actor=actor,
        background=background,
    )


def _side(revision: GeneRevision | None) -> Side:
    return Side(revision_id=revision.pk, version=revision.version) if revision else Side()
