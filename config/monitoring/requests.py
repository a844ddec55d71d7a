"""Times every request, for the metrics and the JSON log."""

import logging
import time
from http import HTTPMethod

from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.http import HttpRequest, HttpResponse

from config.middleware import Handler

logger = logging.getLogger("skillgene.requests")


def observe(get_response: Handler) -> Handler:
    if not (settings.METRICS_TOKEN or settings.JSON_LOG):
        raise MiddlewareNotUsed
    if settings.METRICS_TOKEN:
        from config.monitoring.timings import REQUEST_SECONDS

    def middleware(request: HttpRequest) -> HttpResponse:
        start = time.perf_counter()
        response = get_response(request)
        seconds = time.perf_counter() - start
        # The pattern, not the path: some paths hold a secret, and a label must have few values.
        route = f"/{request.resolver_match.route}" if request.resolver_match else "other"
        method = request.method if request.method in HTTPMethod.__members__ else "other"
        if settings.METRICS_TOKEN:
            REQUEST_SECONDS.labels(method, route, response.status_code).observe(seconds)
        facts = {"method": method, "route": route, "status": response.status_code, "ms": round(seconds * 1000, 1)}
        logger.info("request", extra=facts)
        return response

    return middleware
