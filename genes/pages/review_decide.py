"""Deciding from the queue: one skill, a whole commit, or a skill that git has lost."""

import hashlib
from collections.abc import Sequence
from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse

from genes.actions.review import REJECT, SELECT, Seen, acknowledge, decide
from genes.models import Gene, Origin
from genes.pages.base import PageRequest, find_gene, project_page, show
from genes.pages.forms import ReasonForm, submit
from genes.pages.review_items import items_context
from genes.review import from_commit, loses_live, waiting
from skills.access import Role

LISTED_AT_ONCE = 100


class VerdictForm(ReasonForm):
    # One field for all revisions, since a commit may hold more skills than a form may have fields.
    seen = forms.CharField(error_messages={"required": "The form does not say what you reviewed."})
    verdict = forms.ChoiceField(choices=[(SELECT, SELECT), (REJECT, REJECT)])

    def clean_seen(self) -> list[Seen]:
        pairs = (pair.partition(":") for pair in self.cleaned_data["seen"].split())
        return [Seen(revision_id, selection_id or None) for revision_id, _, selection_id in pairs]


class AcknowledgeForm(ReasonForm):
    commit = forms.CharField(widget=forms.HiddenInput, required=False)


def _seen(genes: Sequence[Gene]) -> str:
    return " ".join(f"{gene.waiting_revision_id}:{gene.selection_id or ''}" for gene in genes)


def _submit(request: PageRequest) -> tuple[VerdictForm, int | None]:
    def act(seen: list[Seen], verdict: str, reason: str) -> None:
        revisions = decide(project=request.project, seen=seen, verdict=verdict, reason=reason, actor=request.actor)
        subject = f"{revisions[0]} is" if len(revisions) == 1 else f"{len(revisions)} revisions are"
        messages.success(request, f"{subject} {'live' if verdict == SELECT else 'rejected'}.")

    form = VerdictForm(request.POST if request.method == "POST" else None)
    return form, submit(form, act)


@project_page(post=Role.REVIEWER)
def item(request: PageRequest, gene: Gene) -> HttpResponse:
    project, slug = request.project, gene.skill_slug
    rows = list(waiting(project).values_list("skill_slug", "waiting_revision__commit_sha"))
    slugs = [waiting_slug for waiting_slug, _ in rows]
    place = slugs.index(slug) + 1 if slug in slugs else 0
    following = slugs[place:] + slugs[: max(place - 1, 0)]
    form, status = _submit(request)
    if status is None:
        return redirect("review-item", project.slug, following[0]) if following else redirect("review", project.slug)
    if form.is_bound:
        gene = find_gene(project, slug)
    new = gene.waiting_revision
    context = {
        "gene": gene,
        "old": gene.live_revision,
        "new": new,
        "drops_live": new and loses_live(gene, new),
        "in_commit": sum(sha == new.commit_sha for _, sha in rows) if new and new.origin == Origin.GIT_SYNC else 0,
        "form": form,
        "seen": _seen([gene]),
        "place": place,
        "total": len(slugs),
        "previous": slugs[place - 2] if place > 1 else None,
        "next": following[0] if following else None,
    }
    return show(request, "review/item.html", context, status)


@project_page(post=Role.REVIEWER)
def commit(request: PageRequest, sha: str) -> HttpResponse:
    form, status = _submit(request)
    if status is None:
        return redirect("review", request.project.slug)
    genes = list(from_commit(waiting(request.project), sha).select_related("live_revision", "waiting_revision"))
    # Links between the skills carry this mark, so that a change behind the reviewer's back is noticed on the way.
    mark = hashlib.sha256((seen := _seen(genes)).encode()).hexdigest()[:12]
    context: dict[str, Any] = {"sha": sha, "form": form, "seen": seen, "mark": mark, "total": len(genes)}
    if genes:
        context |= _commit_view(request, genes)
        context["moved"] = not form.is_bound and request.GET.get("mark", mark) != mark
    late = genes and request.htmx and "flags" in request.GET
    return show(request, "review/late_flags.html" if late else "review/commit.html", context, status)


def _commit_view(request: PageRequest, genes: list[Gene]) -> dict[str, Any]:
    """The warnings for the whole commit, and the comparison for the skill that the address names."""
    slugs = [gene.skill_slug for gene in genes]
    at = slugs.index(wanted) if (wanted := request.GET.get("skill", "")) in slugs else 0
    page = Paginator([gene.pk for gene in genes], LISTED_AT_ONCE).get_page(at // LISTED_AT_ONCE + 1)
    candidates = [(gene, new) for gene in genes if (new := gene.waiting_revision)]
    dropping = [gene for gene, new in candidates if loses_live(gene, new)]
    gene, new = candidates[at]
    return items_context(request, page) | {
        "gene": gene,
        "old": gene.live_revision,
        "new": new,
        "drops_live": gene in dropping,
        "dropping": dropping,
        "broken": [each for each, candidate in candidates if candidate.problem],
        "place": at + 1,
        "previous": slugs[at - 1] if at else None,
        "next": slugs[at + 1] if at + 1 < len(slugs) else None,
        "earlier": slugs[page.start_index() - 2] if page.has_previous() else None,
        "later": slugs[page.end_index()] if page.has_next() else None,
    }


@project_page(Role.REVIEWER, post=Role.REVIEWER)
def acknowledge_page(request: PageRequest, gene: Gene) -> HttpResponse:
    form = AcknowledgeForm(request.POST if request.method == "POST" else None)
    back = reverse("review", args=[request.project.slug])
    if status := submit(form, partial(acknowledge, gene=gene, actor=request.actor)):
        form.initial = {"commit": gene.skill.commit_sha}
        form.data = {**request.POST.dict(), **form.initial}
        wording = {
            "question": f"Keep {gene.skill_slug} as it is?",
            "effect": "Nothing changes for agents. It leaves the review queue until git changes it again.",
            "button": "Acknowledge",
        }
        return show(request, "skill/ask.html", {"gene": gene, "form": form, "back": back, **wording}, status)
    messages.success(request, f"{gene.skill_slug} is acknowledged.")
    return redirect(back)


urlpatterns = [
    path("review/skills/<str:slug>/", item, name="review-item"),
    path("review/skills/<str:slug>/acknowledge/", acknowledge_page, name="review-acknowledge"),
    path("review/commits/<str:sha>/", commit, name="review-commit"),
]
