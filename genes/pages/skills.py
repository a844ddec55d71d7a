"""The skill list: search, filters, sorting and paging, all in the address."""

from itertools import islice
from typing import Any

from django import forms
from django.core.paginator import Page, Paginator
from django.db.models import F, Q
from django.http import HttpResponse
from django.urls import path

from genes.actions.index import refresh_index
from genes.models import Gene
from genes.models.order import Alphabetical
from genes.pages.base import PageRequest, project_page, show, wants_part
from genes.pages.filters import FilterForm
from genes.search import excerpts, matches, search_terms
from skills.models import Project, Skill
from skills.models.skill import UNUSUAL

PER_PAGE = 30
# A search stops counting this many pages after the one that is shown.
PAGES_AHEAD = 10
MAX_QUERY_LENGTH = 200

ARCHIVED = Q(status=Gene.Status.ARCHIVED)
# A list of the few such skills, where a join would read every skill's row.
OFF, BROKEN, REMOVED = (
    Q(skill__in=Skill.objects.filter(UNUSUAL, state))
    for state in (Q(enabled=False), ~Q(problem=""), Q(removed_upstream=True))
)
LIVE = Q(live_revision__isnull=False)
IN_GIT_AND_LIVE = LIVE & Q(git_revision__isnull=False) & ~REMOVED
DIFFERS = ~Q(live_revision=F("git_revision")) & ~Q(live_revision__snapshot=F("git_revision__snapshot"))
STATES = {
    "": ("Any state", Q()),
    "live": ("Live", LIVE & ~OFF),
    "waiting": ("Waiting for review", Q(waiting_revision__isnull=False)),
    "not-live": ("Not live", Q(live_revision=None)),
    "off": ("Switched off", OFF),
    "differs": ("Live differs from git", IN_GIT_AND_LIVE & DIFFERS),
    "broken": ("Broken in git", BROKEN),
    "removed": ("Removed upstream", REMOVED),
    "deprecated": ("Deprecated", Q(status=Gene.Status.DEPRECATED)),
    "archived": ("Archived", ARCHIVED),
}
SORTS = {
    "": ("Best match", []),
    "name": ("Name", []),
    "changed": ("Recently changed", ["-updated_at"]),
    "newest": ("Recently added", ["-created_at"]),
    "revisions": ("Most revisions", ["-latest_version"]),
}


class SkillFilter(FilterForm):
    q = forms.CharField(label="Search", required=False, max_length=MAX_QUERY_LENGTH)
    state = forms.ChoiceField(required=False, choices=[(key, label) for key, (label, _) in STATES.items()])
    source = forms.ChoiceField(required=False)
    owner = forms.CharField(required=False, widget=forms.HiddenInput)
    sort = forms.ChoiceField(required=False, choices=[(key, label) for key, (label, _) in SORTS.items()])


@project_page()
def skill_list(request: PageRequest) -> HttpResponse:
    repositories = list(request.project.repositories.defer("scan_result").order_by("pk"))
    form = SkillFilter(request.GET)
    sources = [("", "Any source"), *((str(r.pk), r.name) for r in repositories), ("none", "Not from git")]
    form.fields["source"] = forms.ChoiceField(required=False, choices=sources)
    chosen = form.values()
    terms = search_terms(chosen.get("q", ""))
    page, uncounted = _find(request.project, chosen, terms, request.GET.get("page", ""))
    rows = Gene.objects.select_related("skill", "live_revision", "waiting_revision", "git_revision")
    by_id = rows.defer("skill__content").in_bulk(list(page))
    genes = [by_id[pk] for pk in page]
    found = excerpts(genes, terms) if terms else {}
    context = {
        "form": form,
        "chosen": chosen,
        "page": page,
        "uncounted": uncounted,
        "rows": [(gene, found.get(gene.pk)) for gene in genes],
        "filtered": chosen.keys() - {"sort"},
        "has_skills": bool(genes) or request.project.genes.exists(),
        "repositories": repositories,
        "warnings": [(each, warning) for each in repositories if each.connected for warning in each.warnings],
    }
    return show(request, "skill/results.html" if wants_part(request, "results") else "skill/list.html", context)


def _find(project: Project, chosen: dict[str, Any], terms: list[str], number: str) -> "tuple[Page[str], bool]":
    """A page of gene ids, and whether there are more than it counts."""
    state = chosen.get("state", "")
    genes = project.genes.filter(STATES[state][1], Q() if state == "archived" else ~ARCHIVED)
    if source := chosen.get("source"):
        genes = genes.filter(skill__repository=None if source == "none" else source)
    if owner := chosen.get("owner"):
        genes = genes.filter(owner=owner)
    ids = genes.order_by(*SORTS[chosen.get("sort", "")][1], Alphabetical("name"), "pk").values_list("pk", flat=True)
    if not terms:
        return Paginator(ids, PER_PAGE).get_page(number), False
    refresh_index(project.pk)
    most = PER_PAGE * (PAGES_AHEAD + (int(number) if number.isdecimal() and len(number) < 9 else 1))
    found = list(islice(matches(project.pk, terms, ids, best_first="sort" not in chosen), most + 1))
    return Paginator(found[:most], PER_PAGE).get_page(number), len(found) > most


urlpatterns = [path("", skill_list, name="skills")]
