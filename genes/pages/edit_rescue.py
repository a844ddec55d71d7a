"""Hands a form back when its sign-in or its CSRF token has expired, so that nothing typed in it is lost."""

from functools import wraps
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.middleware.csrf import CsrfViewMiddleware
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers
from django.views.decorators.csrf import csrf_exempt

from genes.pages.base import View

# The step of a form that was handed back. It shows the form again and never saves, so a person sees what they send.
RETURN = "return"


def keeps_typed_text(view: View) -> View:
    """Runs Django's CSRF check itself: `view` is reached only by a request that passes it."""

    @csrf_exempt
    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        rejection = CsrfViewMiddleware(lambda _: HttpResponse()).process_view(request, view, (), {})
        if request.method == "POST" and request.POST and _from_here(request):
            if not request.user.is_authenticated:
                return _hand_back(request, 401)
            if rejection:
                return _hand_back(request, 403)
        return rejection or view(request, **arguments)

    return guarded


def _from_here(request: HttpRequest) -> bool:
    origin = request.headers.get("Origin", "")
    return bool(origin) and (origin == settings.PUBLIC_URL or urlsplit(origin).netloc == request.get_host())


def _hand_back(request: HttpRequest, status: int) -> HttpResponse:
    fields = {name: value for name, value in request.POST.items() if name not in ("csrfmiddlewaretoken", "step")}
    paths = {name: fields.get(name.removesuffix("text") + "path") for name in fields if name.endswith("-text")}
    context = {
        "fields": [(name, value, paths.get(name)) for name, value in fields.items()],
        "had_files": bool(request.FILES),
        "step": RETURN,
    }
    response = render(request, "editor/rescue.html", context, status=status)
    add_never_cache_headers(response)
    return response
