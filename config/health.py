"""Probes for a load balancer or an orchestrator. They need no sign-in and tell nothing about the data."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.urls import path
from django.views.decorators.cache import never_cache

from config.schema import is_current


@login_not_required
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    """The process answers. It asks no database, because restarting the server would not mend one."""
    return JsonResponse({"status": "ok"})


@login_not_required
@never_cache
def readyz(request: HttpRequest) -> JsonResponse:
    if is_current():
        return JsonResponse({"status": "ok"})
    return JsonResponse({"detail": "The database is unreachable or not migrated."}, status=503)


urlpatterns = [path("healthz", healthz, name="healthz"), path("readyz", readyz, name="readyz")]
