"""The one exception to append-only history: erasing a file, for a secret that was committed by mistake."""

import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from django.db import transaction
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from genes.actions.base import lock_gene, record, update_gene
from genes.actions.purge_copies import erase_copies
from genes.actions.retire import set_retired
from genes.models import Event, Gene, GeneRevision, SearchText
from genes.tasks.scrub import scrub_soon
from skills.access import Actor
from skills.errors import Conflict, Forbidden, NotFound
from skills.git.lock import sync_lock
from skills.git.remote import cache_of
from skills.live import count_decision
from skills.models import Blob, Repository, Snapshot
from skills.scrub import overwrite_on_commit
from skills.text import required


def snapshots_holding(sha256: str) -> list[str]:
    """Reads every snapshot; purges are too rare to earn an index."""
    listing = Snapshot.objects.annotate(text=Cast("files", TextField())).filter(text__contains=sha256)
    return [snapshot.pk for snapshot in listing.iterator() if any(e.sha256 == sha256 for e in snapshot.entries)]


def revisions_of(snapshot_ids: list[str]) -> QuerySet[GeneRevision]:
    return GeneRevision.objects.filter(snapshot__in=snapshot_ids).order_by("gene_id", "version")


def require_operator(actor: Actor) -> None:
    if not actor.is_operator:
        raise Forbidden("Only a superuser can purge content.")


def purge_blob(*, sha256: str, reason: str, actor: Actor) -> bool:
    """Erase a blob that no agent can be given, and what was copied from it. False if nothing of it was left.

    Its hash and size stay. So do its revisions, retired, which takes them out of the queue, policies and rollbacks.
    """
    require_operator(actor)
    reason = required(reason)
    if not Blob.objects.filter(pk=sha256).exists():
        raise NotFound("There is no such blob.")
    with syncs_paused(), transaction.atomic():
        overwrite_on_commit()
        scrub_soon()
        return erase_blob(sha256, reason, actor)


@contextmanager
def syncs_paused() -> Iterator[None]:
    """A sync that is under way would store text that it read before the purge."""
    with ExitStack() as locks:
        for repository_id in Repository.objects.order_by("pk").values_list("pk", flat=True):
            locks.enter_context(sync_lock(repository_id))
        yield


def erase_blob(sha256: str, reason: str, actor: Actor) -> bool:
    """Call it in a transaction, with syncs paused."""
    holders = snapshots_holding(sha256)
    genes = lock_genes(revisions_of(holders).values_list("gene", flat=True))
    require_not_live(holders)
    revisions = list(revisions_of(holders).select_related("snapshot"))
    emptied = Blob.objects.filter(pk=sha256, data__isnull=False).update(data=None)
    if not emptied + erase_copies(revisions, sha256):
        return False
    versions = defaultdict(list)
    for revision in revisions:
        versions[revision.gene_id].append(revision.version)
    for gene in genes:
        record(Event.Kind.PURGE, gene, actor, reason, data={"sha256": sha256, "versions": versions[gene.pk]})
    if not genes:
        Event.objects.create(kind=Event.Kind.PURGE, actor=actor.name, reason=reason, data={"sha256": sha256})
    for revision in list(revisions_of(holders).filter(retirement=None).select_related("gene")):
        set_retired(gene=revision.gene, revision=revision, retired=True, reason=reason, actor=actor)
    forget_derived(genes)
    return True


def lock_genes(gene_ids: Iterable[str]) -> list[Gene]:
    return [lock_gene(gene_id) for gene_id in sorted(set(gene_ids))]


def require_not_live(snapshot_ids: list[str]) -> None:
    """Whatever in `skills` points at a snapshot is there to be delivered, even if it is switched off for now."""
    for relation in Snapshot._meta.get_fields(include_hidden=True):
        model = relation.related_model
        if isinstance(model, type) and model._meta.app_label == "skills" and relation.remote_field:
            holder = model._default_manager.filter(**{f"{relation.remote_field.name}__in": snapshot_ids}).first()
            if holder:
                raise Conflict(f"This file is live in {holder}. Make a revision without it live first.")


def forget_derived(genes: list[Gene]) -> None:
    """Drop what was worked out from these genes' history. It is worked out again from what is left."""
    for gene in genes:
        named = gene.live_revision or gene.revisions.latest("version")
        update_gene(gene, name=named.name, description=named.description)
    SearchText.objects.filter(gene__in=genes).delete()
    repositories = Repository.objects.filter(skills__gene__in=genes).distinct()
    repositories.update(read_with="", warnings=[], scan_result={})
    for repository_id in repositories.values_list("pk", flat=True):
        transaction.on_commit(partial(shutil.rmtree, cache_of(repository_id), ignore_errors=True))
    # Afterwards, since a writer that holds the project's lock may be waiting for a table that the purge holds.
    for project_id in {gene.project_id for gene in genes}:
        transaction.on_commit(partial(count_decision, project_id))
