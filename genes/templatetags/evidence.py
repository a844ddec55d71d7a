from typing import Any

from django import template

from genes.models import GeneRevision

register = template.Library()


@register.inclusion_tag("evidence/panel.html")
def evidence_panel(old: GeneRevision | None, new: GeneRevision) -> dict[str, Any]:
    return {"old": old, "new": new, "evaluations": new.evaluations.order_by("-evaluated_at")[:20]}
