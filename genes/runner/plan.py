"""What an evaluation run compares, and on whose cases."""

from contextlib import suppress
from typing import NamedTuple

from genes.models import Gene, GeneRevision
from genes.runner.cases import CASES_FILE, Case, read_cases
from skills.errors import Conflict, Invalid
from skills.store import read_folder

THRESHOLD = 0.8
CANDIDATE, LIVE, NO_SKILL = "candidate", "live", "no_skill"


class NoCases(Conflict):
    pass


class Plan(NamedTuple):
    sides: dict[str, GeneRevision | None]
    source: GeneRevision
    cases: list[Case]


def default_revision(gene: Gene) -> GeneRevision:
    return gene.waiting_revision or gene.live_revision or gene.revisions.latest("version")


def make_plan(gene: Gene, revision: GeneRevision) -> Plan:
    """The live revision's cases come first, so that a candidate cannot win by changing them."""
    if revision.problem:
        raise Conflict(f"{revision} cannot be run. {revision.problem}")
    live = gene.live_revision
    compared = {LIVE: live} if live and live.content_hash != revision.content_hash else {}
    sides = {CANDIDATE: revision, **compared, NO_SKILL: None}
    # A broken file that is live must not keep its repair from being tested.
    with suppress(Invalid):
        if live and (cases := cases_of(live)):
            return Plan(sides, live, cases)
    if cases := cases_of(revision):
        return Plan(sides, revision, cases)
    raise NoCases(f"{revision} has no cases to run. Add them to its folder as {CASES_FILE}.")


def cases_of(revision: GeneRevision) -> list[Case]:
    listed = any(entry.path == CASES_FILE for entry in revision.snapshot.entries)
    return read_cases(read_folder(revision.snapshot)) if listed else []
