"""Merge two revisions: at once if they fit together, else by resolving each conflict."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse

from genes.actions.base import require_open
from genes.actions.merge import Plan, earlier_merges, merge, plan_merge
from genes.forks import forked_from
from genes.lookup import find_revision
from genes.models import Gene, GeneRevision
from genes.pages.base import PageRequest, project_page, show
from genes.pages.fork import sight_of
from genes.pages.forms import submit
from genes.pages.merge_form import MergeForm
from skills.access import Role
from skills.errors import NotFound, TooLarge


@project_page(Role.EDITOR, post=Role.EDITOR)
def merge_page(request: PageRequest, gene: Gene, ours: int, theirs: int) -> HttpResponse:
    return _resolve(request, plan_merge(gene, find_revision(gene, ours), find_revision(gene, theirs)))


@project_page(Role.EDITOR, post=Role.EDITOR)
def merge_parent_page(request: PageRequest, gene: Gene, ours: int, theirs: int) -> HttpResponse:
    may_see = sight_of(request.user)
    if not (start := forked_from(gene, may_see)):
        raise NotFound(f"{gene.skill_slug} has no parent skill that you can see.")
    return _resolve(request, plan_merge(gene, find_revision(gene, ours), find_revision(start.gene, theirs), may_see))


def _resolve(request: PageRequest, plan: Plan) -> HttpResponse:
    conflicts = plan.conflicts
    # A conflict takes two of the fields that a form may have; the reason and the CSRF token take two more.
    if (fields := settings.DATA_UPLOAD_MAX_NUMBER_FIELDS) and len(conflicts) > (most := fields // 2 - 1):
        raise TooLarge(f"The merge has {len(conflicts):,} conflicts; this page takes {most:,}. Merge in git instead.")
    data: Any = request.POST if request.method == "POST" else None
    if data is None:
        require_open(plan.gene)
    elif "reason" not in data:
        # The button of an offer, which sends nothing else.
        if conflicts:
            return redirect(request.path)
        data = {"reason": plan.default_reason}
    form = MergeForm(data, conflicts, plan.default_reason)
    made: list[GeneRevision] = []
    status = submit(form, lambda **fields: made.append(merge(plan=plan, actor=request.actor, **fields)[0]))
    if status is None:
        return _show_result(request, plan, made[0])
    context = {
        "tab": "evolution",
        "gene": plan.gene,
        "plan": plan,
        "form": form,
        "questions": list(form.questions()),
        "our_label": f"v{plan.ours.version}",
        "their_label": f"v{plan.theirs.version}" if plan.theirs.gene_id == plan.gene.pk else str(plan.theirs),
        "base": plan.gene.revisions.filter(pk=plan.base).first() if isinstance(plan.base, str) else None,
        "earlier": earlier_merges(plan).first(),
    }
    return show(request, "merge/page.html", context, status)


def _show_result(request: PageRequest, plan: Plan, revision: GeneRevision) -> HttpResponse:
    live = plan.gene.live_revision
    if live and live.content_hash == revision.content_hash:
        messages.success(request, f"Merged as v{revision.version}. It equals what is live, so it needs no review.")
    else:
        messages.success(request, f"Merged as v{revision.version}. Agents get it once a reviewer selects it.")
    tab = reverse("evolution", args=[request.project.slug, plan.gene.skill_slug])
    return redirect(f"{tab}?to={revision.version}")


urlpatterns = [
    path("merge/<int:ours>/<int:theirs>/", merge_page, name="merge"),
    path("merge/<int:ours>/parent/<int:theirs>/", merge_parent_page, name="merge-parent"),
]
