from django.db import transaction

from genes.actions.base import lock_gene, record, require_own, update_gene
from genes.actions.stop_experiment import require_no_arm
from genes.models import Event, Gene, GeneRevision, Retirement
from skills.access import Actor, Role
from skills.errors import Conflict
from skills.store import check_whole
from skills.text import required


def set_retired(*, gene: Gene, revision: GeneRevision, retired: bool, reason: str, actor: Actor) -> None:
    """Retire a revision, which is also how one is rejected, or restore it."""
    actor.require(Role.REVIEWER, gene.project_id)
    reason = required(reason)
    require_own(gene, revision)
    with transaction.atomic():
        gene = lock_gene(gene.pk)
        retirement = Retirement.objects.filter(pk=revision.pk)
        if retirement.exists() == retired:
            return
        if not retired:
            check_whole(revision.snapshot)
            retirement.delete()
        elif gene.live_revision_id == revision.pk:
            raise Conflict(f"v{revision.version} is live. Roll back or select another revision first.")
        else:
            require_no_arm(gene, revision)
            Retirement.objects.create(revision_id=revision.pk)
        record(Event.Kind.RETIRE if retired else Event.Kind.RESTORE_REVISION, gene, actor, reason, revision=revision)
        update_gene(gene)
