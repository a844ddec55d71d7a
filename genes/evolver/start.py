"""Checks a request, and starts its run."""

from collections.abc import Sequence

from genes.actions.add_revision import default_parent
from genes.actions.runs import start_run
from genes.evolver.state import LOGIC_CHECK_MAX, MAX_ITER, Request
from genes.models import Gene, GeneRevision, Run
from genes.runner.cases import read_cases
from skills.access import Actor
from skills.errors import Conflict, Invalid
from skills.folders import SYMLINK
from skills.models import Project
from skills.store import read_folder
from skills.text import one_line, required

HIGHEST_LIMIT = 50
MAX_GOAL_LENGTH, MAX_LINE_LENGTH, MAX_LINES = 10_000, 2000, 20


def start_evolution(
    *,
    project: Project,
    actor: Actor,
    goal: str,
    gene: Gene | None = None,
    revision: GeneRevision | None = None,
    constraints: Sequence[str] = (),
    accept: Sequence[str] = (),
    max_iter: int = MAX_ITER,
    logic_check_max: int = LOGIC_CHECK_MAX,
    background: bool = True,
) -> Run:
    """`goal` is a task, or with `gene` a problem. The run starts from `revision`, else from what an edit would."""
    for name, limit in (("max_iter", max_iter), ("logic_check_max", logic_check_max)):
        if not 1 <= limit <= HIGHEST_LIMIT:
            raise Invalid(f"{name}: must be between 1 and {HIGHEST_LIMIT}.")
    request = Request(
        goal=required(goal, "problem" if gene else "task", MAX_GOAL_LENGTH),
        start_id=_usable(revision or starting_revision(gene)).pk if gene else None,
        constraints=_lines(constraints, "constraint"),
        accept=_lines(accept, "accept"),
        max_iter=max_iter,
        logic_check_max=logic_check_max,
    )
    return start_run(
        project=project,
        gene=gene,
        kind=Run.Kind.EVOLVE,
        title=one_line(request.goal, 200),
        request=request.model_dump(),
        actor=actor,
        background=background,
    )


def starting_revision(gene: Gene) -> GeneRevision:
    """A skill whose first run failed has only trial revisions."""
    return default_parent(gene) or gene.revisions.latest("version")


def _usable(revision: GeneRevision) -> GeneRevision:
    """Refuse now what a run could not read: SKILL.md, a purged file or the skill's cases."""
    main = revision.snapshot.main
    if revision.problem or not main or main.mode == SYMLINK:
        raise Conflict(f"{revision} cannot be evolved until its SKILL.md can be read. {revision.problem}".strip())
    read_cases(read_folder(revision.snapshot))
    return revision


def _lines(texts: Sequence[str], field: str) -> list[str]:
    """One item a line, without its list mark."""
    lines = [line.strip().removeprefix("- ").removeprefix("[ ] ") for text in texts for line in text.splitlines()]
    if len(kept := [line for line in dict.fromkeys(lines) if line.strip()]) > MAX_LINES:
        raise Invalid(f"{field}: at most {MAX_LINES} are allowed.")
    return [required(line, field, MAX_LINE_LENGTH) for line in kept]
