"""Erases one secret wherever it is: purges each file that holds it, and takes it out of messages and output."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from django.db import models, transaction
from django_tasks_db.models import DBTaskResult

from genes.actions.base import record
from genes.actions.purge import (
    erase_blob,
    forget_derived,
    lock_genes,
    require_not_live,
    require_operator,
    revisions_of,
    snapshots_holding,
    syncs_paused,
)
from genes.leaks import Cell, blobs_holding, cells_holding, replaced
from genes.models import (
    Event,
    Gene,
    GeneEdge,
    GeneEvaluation,
    GeneExperiment,
    GeneRevision,
    GeneSelection,
    Run,
    SearchText,
    WebhookDelivery,
    Withdrawal,
)
from genes.sync.purged import PURGED
from skills.access import Actor
from skills.errors import Conflict, Invalid
from skills.models import Arm, PurgedCommit, Repository, Skill
from skills.scrub import rewrite_files
from skills.text import required
from skills.triggers import rewriting

MIN_LENGTH = 8


class Prose(NamedTuple):
    gene: str  # The way from a row to its gene, if it has one.
    columns: tuple[str, ...]


# Text that nothing is looked up or decided by. In the order in which other writers take these tables.
PROSE: dict[type[models.Model], Prose] = {
    Gene: Prose("pk", ("name", "description")),
    GeneRevision: Prose("gene", ("mutation_reason", "name", "description", "metadata", "warnings")),
    GeneEdge: Prose("child_revision__gene", ("mutation_reason",)),
    GeneEvaluation: Prose("gene", ("result_summary", "result_json")),
    Withdrawal: Prose("evaluation__gene", ("reason",)),
    GeneExperiment: Prose("gene", ("name", "reason", "stop_reason")),
    GeneSelection: Prose("gene", ("reason",)),
    Event: Prose("gene", ("reason", "data")),
    Repository: Prose("", ("last_error", "warnings", "scan_result")),
    DBTaskResult: Prose("", ("traceback",)),
}
# These also hold shortened or case-folded copies, so their rows go.
DISPOSABLE = (Run, WebhookDelivery, SearchText)
LIVE_COLUMNS = ("name", "description", "metadata", "content")


class Found(NamedTuple):
    blobs: list[str]
    erasable: list[Cell]
    fixed: list[Cell]  # Such as a slug or a file's path, which other data depends on.


def find_secret(*, secret: str, actor: Actor) -> Found:
    """Refuses a secret that agents can be given, since only a reviewer's decision changes what they get."""
    require_operator(actor)
    if len(secret) < MIN_LENGTH or len(secret.splitlines()) > 1 or secret in PURGED:
        raise Invalid(f"The secret must be one line of at least {MIN_LENGTH} characters.")
    found = Found(blobs_holding(secret), [], [])
    for cell in cells_holding(secret):
        if cell.model in (Skill, Arm) and cell.column in LIVE_COLUMNS:
            holder = cell.model._base_manager.get(pk=cell.pk)
            raise Conflict(f"The secret is live in {holder}. Make a revision without it live first.")
        erasable = cell.model in DISPOSABLE or (cell.model in PROSE and cell.column in PROSE[cell.model].columns)
        (found.erasable if erasable else found.fixed).append(cell)
    for sha256 in found.blobs:
        require_not_live(snapshots_holding(sha256))
    return found


def purge_secret(*, secret: str, reason: str, actor: Actor) -> Found:
    """Erase all that can be erased, or nothing. Call it outside any transaction."""
    reason = required(reason.replace(secret, PURGED) if secret else reason)
    with syncs_paused():
        found = find_secret(secret=secret, actor=actor)
        holders = revisions_of([pk for sha256 in found.blobs for pk in snapshots_holding(sha256)])
        gene_ids = [_gene_of(cell) for cell in found.erasable]
        with transaction.atomic():
            genes = lock_genes([*filter(None, gene_ids), *holders.values_list("gene", flat=True)])
            for sha256 in found.blobs:
                erase_blob(sha256, reason, actor)
            _erase(found.erasable, secret)
            counts = Counter(gene_ids)
            for gene in (gene for gene in genes if gene.pk in counts):
                record(Event.Kind.PURGE, gene, actor, reason, data={"texts": counts[gene.pk]})
            if loose := counts[None]:
                Event.objects.create(kind=Event.Kind.PURGE, actor=actor.name, reason=reason, data={"texts": loose})
            forget_derived(genes)
    rewrite_files()
    return found


def _gene_of(cell: Cell) -> str | None:
    if cell.model is SearchText:
        return str(cell.pk)
    way = PROSE[cell.model].gene if cell.model in PROSE else ""
    return cell.model._base_manager.filter(pk=cell.pk).values_list(way, flat=True).first() if way else None


def _erase(cells: list[Cell], secret: str) -> None:
    worded = [cell.pk for cell in cells if (cell.model, cell.column) == (GeneRevision, "mutation_reason")]
    commits = GeneRevision.objects.filter(pk__in=worded).exclude(commit_sha="").values_list("commit_sha", flat=True)
    PurgedCommit.objects.bulk_create([PurgedCommit(sha=sha) for sha in set(commits)], ignore_conflicts=True)
    _require_none_went_live(cell.pk for cell in cells if cell.model is GeneRevision and cell.column in LIVE_COLUMNS)
    with rewriting(*PROSE):
        for model, pk, column in cells:
            row = model._base_manager.filter(pk=pk)
            if model in DISPOSABLE:
                row.delete()
            else:
                for value in row.values_list(column, flat=True):
                    row.update(**{column: replaced(value, secret, PURGED)})


def _require_none_went_live(revision_ids: Iterable[str]) -> None:
    """The search held no lock."""
    if gene := Gene.objects.filter(live_revision__in=list(revision_ids)).first():
        raise Conflict(f"The secret is live in {gene}. Make a revision without it live first.")
