"""The offers to merge, what a candidate brings along, and a skill's links to its parent and its forks."""

from typing import Any

from django import template
from django.template import Context

from genes.forks import pending_update, relatives
from genes.lineage import brought_along, in_one_line, load_history, merge_target
from genes.models import GeneRevision
from genes.pages.fork import sight_of

register = template.Library()

MOST_BROUGHT = 20


def _scope(context: Context) -> dict[str, Any]:
    return {name: context[name] for name in ("project", "gene", "actor")}


@register.simple_tag(takes_context=True)
def mergeable(context: Context, old: GeneRevision | None, new: GeneRevision) -> bool:
    return bool(old and not old.problem and not new.problem and not in_one_line(context["gene"], old, new))


@register.inclusion_tag("merge/offer.html", takes_context=True)
def merge_offer(context: Context, candidate: GeneRevision) -> dict[str, Any]:
    """For a candidate that would drop what is live."""
    gene = context["gene"]
    if candidate.problem or not (target := merge_target(gene)):
        return {}
    merged = target != gene.live_revision and load_history(gene).contains(target, candidate)
    return _scope(context) | {"target": target, "candidate": candidate, "merged": merged}


@register.inclusion_tag("review/brought.html", takes_context=True)
def earlier_changes(context: Context, candidate: GeneRevision) -> dict[str, Any]:
    """The candidate's own reason explains only the last step of its diff against what is live."""
    versions = brought_along(context["gene"], candidate)
    listed = context["gene"].revisions.filter(version__in=versions[:MOST_BROUGHT])
    revisions = listed.select_related("parent_revision", "retirement").order_by("-version")
    return _scope(context) | {"count": len(versions), "revisions": revisions}


@register.inclusion_tag("merge/parent_update.html", takes_context=True)
def parent_update(context: Context) -> dict[str, Any]:
    # The merge page is where this offer leads.
    update = None if "plan" in context else pending_update(context["gene"], sight_of(context["user"]))
    return _scope(context) | {"update": update}


@register.inclusion_tag("merge/relatives.html", takes_context=True)
def fork_links(context: Context) -> dict[str, Any]:
    return _scope(context) | {"relatives": relatives(context["gene"], sight_of(context["user"]))}
