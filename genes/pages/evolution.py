from django.core.paginator import Paginator
from django.http import HttpResponse
from django.urls import path

from genes.actions.rollback import rollback_target
from genes.lineage import drops_live, load_parents
from genes.lookup import find_revision
from genes.models import Gene, GeneRevision
from genes.pages.base import PageRequest, project_page, show, wants_part
from genes.pages.tree import load_window, top_for

DECISIONS_PER_PAGE = 10


@project_page()
def evolution(request: PageRequest, gene: Gene) -> HttpResponse:
    old, new, parent_version = _compared(request, gene)
    top = find_revision(gene, asked).version if (asked := request.GET.get("top")) else top_for(gene, new.version)
    events = gene.events.select_related("revision", "previous").order_by("-pk")
    context = {
        "tab": "evolution",
        "gene": gene,
        "old": old,
        "new": new,
        "from_version": str(old.version if old else 0),
        "to_version": str(new.version),
        "top": str(top),
        "parent_version": parent_version,
        "drops_live": drops_live(gene, new),
        "window": load_window(gene, top),
        "page": Paginator(events, DECISIONS_PER_PAGE).get_page(request.GET.get("page")),
    }
    if wants_part(request, "evolution"):
        return show(request, "evolution/history.html", context)
    return show(request, "evolution/page.html", {**context, "back_to": rollback_target(gene)})


def _compared(request: PageRequest, gene: Gene) -> tuple[GeneRevision | None, GeneRevision, int]:
    """The two sides in the URL, and the version of the new one's parent.

    By default: what waits against what is live, else the live one against its parent.
    """
    focus = gene.waiting_revision or gene.live_revision
    new = find_revision(gene, request.GET.get("to") or (focus.version if focus else gene.latest_version))
    parent = next(iter(load_parents(gene, (new.version, new.version))[new.version]), 0)
    live = gene.live_revision.version if gene.live_revision else 0
    default = parent if live == new.version else live
    base = request.GET.get("from") or str(default)
    return (None if base == "0" else find_revision(gene, base)), new, parent


urlpatterns = [path("evolution/", evolution, name="evolution")]
