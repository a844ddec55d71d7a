from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache

from skills.api.errors import error


@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    """They name projects and repositories, so they have a token of their own."""
    given = request.headers.get("Authorization", "")
    if not settings.METRICS_TOKEN or not constant_time_compare(given, f"Bearer {settings.METRICS_TOKEN}"):
        return error(401, "Set SKILLGENE_METRICS_TOKEN on the server, and send it as the bearer token.")

    from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

    from config.monitoring.gauges import Gauges
    from config.monitoring.timings import new_registry

    registry = new_registry()
    registry.register(Gauges())
    return HttpResponse(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)


urlpatterns = [path("metrics", metrics, name="metrics")]
