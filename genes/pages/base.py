"""What every page shares: one decorator that signs in, loads and authorises, and one way to render."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseNotAllowed
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers, patch_vary_headers
from django_htmx.http import HttpResponseClientRedirect
from django_htmx.middleware import HtmxDetails

from genes.lookup import find_gene
from skills.access import RANK, Actor, Role, user_actor
from skills.errors import NotFound, Refused
from skills.models import Member, Project
from skills.text import storable

View = Callable[..., HttpResponseBase]


class PageRequest(HttpRequest):
    user: User
    htmx: HtmxDetails
    project: Project
    actor: Actor


def project_page(role: str = Role.VIEWER, *, post: str | None = None) -> Callable[[View], View]:
    """Guard a view under /p/<project>/. GET needs `role`; POST needs `post`, and is refused without it.

    The view gets `request.project` and `request.actor`, and a `slug` in its URL as the argument `gene`.
    An outsider gets 404, too low a role 403, and any other Refused an error page with its message.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: PageRequest, project: str, **arguments: Any) -> HttpResponseBase:
            if not request.user.is_authenticated:
                return _sign_in_first(request)
            needed = {"GET": role, "HEAD": role, "POST": post}.get(request.method or "")
            if needed is None:
                return HttpResponseNotAllowed(["GET", "POST"] if post else ["GET"])
            try:
                storable(request.path + "".join(request.GET.dict().values()), "The address")
                request.project, request.actor = find_membership(request.user, project)
                request.actor.require(needed, request.project.pk)
                if "slug" in arguments:
                    arguments["gene"] = find_gene(request.project, arguments.pop("slug"))
                response = view(request, **arguments)
            except Refused as refusal:
                response = refusal_page(request, refusal)
            patch_vary_headers(response, ["HX-Request", "HX-Target", "HX-History-Restore-Request"])
            if "Cache-Control" not in response:
                add_never_cache_headers(response)
            return response

        return guarded

    return decorate


owners_only = project_page(Role.OWNER, post=Role.OWNER)


def _sign_in_first(request: PageRequest) -> HttpResponse:
    if not request.htmx:
        return redirect_to_login(request.get_full_path())
    # Leaving the page would lose what was typed there, so a background POST only fails.
    if request.method == "POST":
        return HttpResponse("Your sign-in has expired.", status=401, content_type="text/plain")
    return HttpResponseClientRedirect(redirect_to_login(request.htmx.current_url_abs_path or "/").url)


def find_membership(user: User, slug: str) -> tuple[Project, Actor]:
    if user.is_superuser:
        if project := Project.objects.filter(slug=slug).first():
            return project, user_actor(user)
    elif member := Member.objects.select_related("project").filter(user=user, project__slug=slug).first():
        return member.project, user_actor(user, member.role, member.project_id)
    raise NotFound("There is no such project, or you are not a member of it.")


def projects_of(user: User, role: str) -> QuerySet[Project]:
    """Where the user has at least this role."""
    if user.is_superuser:
        return Project.objects.all()
    enough = [each for each in RANK if RANK[each] >= RANK[role]]
    return Project.objects.filter(pk__in=Member.objects.filter(user=user, role__in=enough).values("project"))


def wants_part(request: PageRequest, target: str) -> bool:
    """Whether htmx asks for just the element with this id."""
    return request.htmx.target == target and not request.htmx.history_restore_request


def show(request: PageRequest, template: str, context: dict[str, Any], status: int = 200) -> HttpResponse:
    return render(request, template, {"project": request.project, "actor": request.actor, **context}, status=status)


def refusal_page(request: HttpRequest, refusal: Refused) -> HttpResponse:
    context = {
        "project": getattr(request, "project", None),
        "actor": getattr(request, "actor", None),
        "status": refusal.status,
        "message": str(refusal),
    }
    return render(request, "error.html", context, status=refusal.status)
