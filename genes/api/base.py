"""What the routes of a gene share."""

from typing import Any

from genes.models import Gene
from skills.api.auth import ApiRequest, P
from skills.api.bodies import Body
from skills.bulk import get_row
from skills.errors import NotFound

G = P + "/genes/{gene_id}"


class Reason(Body):
    reason: str
    """Why. It is kept in the audit log."""


def find_gene(request: ApiRequest, gene_id: str) -> Gene:
    gene = get_row(Gene, gene_id)
    if not gene or gene.project_id != request.auth.project_id:
        raise NotFound("gene_id: no such gene.")
    return gene


def shaped(row: Any, shape: type, **given: Any) -> dict[str, Any]:
    """The fields that the TypedDict `shape` lists: as `given`, or else as `row` has them."""
    return {name: given[name] if name in given else getattr(row, name) for name in shape.__annotations__}
