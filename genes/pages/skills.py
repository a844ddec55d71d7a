from django.core.paginator import Paginator
from django.http import HttpResponse
from django.urls import path

from genes.pages.base import PageRequest, project_page, show

PER_PAGE = 30


@project_page()
def skill_list(request: PageRequest) -> HttpResponse:
    genes = request.project.genes.select_related("skill", "live_revision", "waiting_revision", "git_revision")
    page = Paginator(genes.defer("skill__content").order_by("skill_slug"), PER_PAGE).get_page(request.GET.get("page"))
    return show(request, "skill/list.html", {"page": page})


urlpatterns = [path("", skill_list, name="skills")]
