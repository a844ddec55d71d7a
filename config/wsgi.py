"""The WSGI application. `serve` runs it; so can any other WSGI server."""

import os
from collections.abc import Iterable
from contextlib import closing
from typing import Any

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
_django = get_wsgi_application()


def application(environ: Any, start_response: Any) -> Iterable[bytes]:
    response: Any = _django(environ, start_response)
    if response.streaming:
        return response  # type: ignore[no-any-return]
    # Granian sends a list in one write, and anything else through a slower channel of chunks.
    with closing(response):
        return [response.content]
