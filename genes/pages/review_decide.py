"""Deciding from the queue: one skill, a whole commit, or a skill that git has lost."""

import hashlib
from collections.abc import Iterable
from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse

from genes.actions.review import REJECT, SELECT, Seen, acknowledge, decide
from genes.lineage import drops_live
from genes.lookup import find_gene
from genes.models import Gene
from genes.pages.base import PageRequest, project_page, show
from genes.pages.forms import ReasonForm, submit
from genes.pages.review_items import items_context
from genes.review import from_commit, losing_live, waiting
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


def _seen(pairs: Iterable[Seen]) -> str:
    return " ".join(f"{revision_id}:{selection_id or ''}" for revision_id, selection_id in pairs)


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
    slugs = list(waiting(project).values_list("skill_slug", flat=True))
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
        "drops_live": new and drops_live(gene, new),
        "in_commit": from_commit(waiting(project), gene.waiting_commit).count() if gene.waiting_commit else 0,
        "form": form,
        "seen": _seen([Seen(new.pk, gene.selection_id)] if new else []),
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
    genes = from_commit(waiting(request.project), sha)
    rows = list(genes.values_list("pk", "skill_slug", "waiting_revision", "selection"))
    # Read before what the page shows: whatever changes in between makes the decision stale, never blind.
    seen = _seen(Seen(revision_id, selection_id) for *_, revision_id, selection_id in rows)
    # Links between the skills carry this mark, so that a change behind the reviewer's back is noticed on the way.
    mark = hashlib.sha256(seen.encode()).hexdigest()[:12]
    context: dict[str, Any] = {"sha": sha, "form": form, "seen": seen, "mark": mark, "total": len(rows)}
    context |= _shown(request, {slug: pk for pk, slug, *_ in rows})
    if request.htmx and "flags" in request.GET:
        return show(request, "review/late_flags.html", context)
    context |= {
        "dropping": losing_live(genes),
        "broken": list(genes.exclude(waiting_revision__problem="")),
        "moved": not form.is_bound and request.GET.get("mark", mark) != mark,
    }
    return show(request, "review/commit.html", context, status)


def _shown(request: PageRequest, ids_by_slug: dict[str, str]) -> dict[str, Any]:
    """The comparison for the skill that the address names, and the list around it."""
    slugs = list(ids_by_slug)
    at = slugs.index(wanted) if (wanted := request.GET.get("skill", "")) in slugs else 0
    page = Paginator(list(ids_by_slug.values()), LISTED_AT_ONCE).get_page(at // LISTED_AT_ONCE + 1)
    context = items_context(request, page)
    if not (shown := next((row for row in context["items"] if row.gene.skill_slug == slugs[at]), None)):
        return context
    return context | {
        "gene": shown.gene,
        "old": shown.old,
        "new": shown.new,
        "drops_live": shown.drops_live,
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
