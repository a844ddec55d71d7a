from django.db import transaction

from genes.actions.base import lock_gene, record, require_open, update_gene
from genes.models import Event, Gene
from skills.access import Actor, Role
from skills.errors import Invalid
from skills.text import required, storable


def describe_gene(*, gene: Gene, owner: str, status: str, reason: str, actor: Actor) -> None:
    """Set who answers for a gene, and whether it is deprecated. Neither changes what agents get."""
    actor.require(Role.REVIEWER, gene.project_id)
    reason, owner = required(reason), storable(owner.strip(), "owner", 200)
    if status not in (Gene.Status.ACTIVE, Gene.Status.DEPRECATED):
        raise Invalid("status: must be active or deprecated. To archive a gene, archive its skill.")
    with transaction.atomic():
        gene = lock_gene(gene.pk)
        require_open(gene)
        if (gene.owner, gene.status) != (owner, status):
            record(Event.Kind.GENE, gene, actor, reason, data={"owner": owner, "status": status})
            update_gene(gene, owner=owner, status=status)
