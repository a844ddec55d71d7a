"""The one exception to append-only history: erasing a file's bytes, for a secret that was committed by mistake."""

from django.db import connection, transaction
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from genes.actions.base import lock_gene, record
from genes.actions.retire import set_retired
from genes.models import Event, Gene, GeneRevision, SearchText
from skills.access import Actor
from skills.errors import Conflict, Forbidden, NotFound
from skills.live import count_decision
from skills.models import Blob, Snapshot
from skills.text import required


def snapshots_holding(sha256: str) -> list[str]:
    """Reads every snapshot; purges are too rare to earn an index."""
    listing = Snapshot.objects.annotate(text=Cast("files", TextField())).filter(text__contains=sha256)
    return [snapshot.pk for snapshot in listing.iterator() if any(e.sha256 == sha256 for e in snapshot.entries)]


def revisions_of(snapshot_ids: list[str]) -> QuerySet[GeneRevision]:
    return GeneRevision.objects.filter(snapshot__in=snapshot_ids).order_by("gene_id", "version")


def purge_blob(*, sha256: str, reason: str, actor: Actor) -> bool:
    """Erase a blob that no agent can be given. False if it was purged before.

    Its hash and size stay. So do its revisions, retired, which takes them out of the queue, policies and rollbacks.
    """
    if not actor.is_operator:
        raise Forbidden("Only a superuser can purge content.")
    reason = required(reason)
    if not Blob.objects.filter(pk=sha256).exists():
        raise NotFound("There is no such blob.")
    with transaction.atomic():
        holders = snapshots_holding(sha256)
        versions: dict[str, list[int]] = {}
        for gene_id, version in revisions_of(holders).values_list("gene", "version"):
            versions.setdefault(gene_id, []).append(version)
        genes = [lock_gene(gene_id) for gene_id in versions]
        _require_not_live(holders)
        if not _erase(sha256):
            return False
        SearchText.objects.filter(gene__in=genes).delete()
        Gene.objects.filter(pk__in=versions).update(in_search=False)
        for gene in genes:
            record(Event.Kind.PURGE, gene, actor, reason, data={"sha256": sha256, "versions": versions[gene.pk]})
        for revision in list(revisions_of(holders).filter(retirement=None).select_related("gene")):
            set_retired(gene=revision.gene, revision=revision, retired=True, reason=reason, actor=actor)
        for project_id in sorted({gene.project_id for gene in genes}):
            count_decision(project_id)
        if not genes:
            Event.objects.create(kind=Event.Kind.PURGE, actor=actor.name, reason=reason, data={"sha256": sha256})
    return True


def _require_not_live(snapshot_ids: list[str]) -> None:
    """Whatever in `skills` points at a snapshot is there to be delivered, even if it is switched off for now."""
    for relation in Snapshot._meta.get_fields(include_hidden=True):
        model = relation.related_model
        if isinstance(model, type) and model._meta.app_label == "skills" and relation.remote_field:
            holder = model._default_manager.filter(**{f"{relation.remote_field.name}__in": snapshot_ids}).first()
            if holder:
                raise Conflict(f"This file is live in {holder}. Make a revision without it live first.")


def _erase(sha256: str) -> bool:
    if connection.vendor == "sqlite":
        # Otherwise the bytes would stay in the file's free pages and in the write-ahead log.
        _pragma("secure_delete = ON")
        transaction.on_commit(lambda: _pragma("wal_checkpoint(TRUNCATE)"))
    return bool(Blob.objects.filter(pk=sha256, data__isnull=False).update(data=None))


def _pragma(statement: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(f"PRAGMA {statement}")
