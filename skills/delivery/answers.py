"""HTTP answers that are tagged, kept whole while they are small, and streamed when they are not."""

from collections.abc import Callable, Hashable, Iterator
from itertools import chain

from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseNotModified, StreamingHttpResponse
from django.utils.http import parse_etags

from skills.delivery.cache import MB, Cache

WHOLE_BYTES = 8 * MB

_bodies: Cache[bytes] = Cache(32 * MB)


def answer(
    request: HttpRequest, key: Hashable, digest: str, chunks: Callable[[], Iterator[bytes]], content_type: str
) -> HttpResponseBase:
    """`digest` must change whenever the body does. One body is remembered for each `key` but None."""
    etag = f'"{digest}"'
    # A proxy that compresses the body marks the tag as weak.
    held = {tag.removeprefix("W/") for tag in parse_etags(request.META.get("HTTP_IF_NONE_MATCH", ""))}
    response: HttpResponseBase
    if held & {etag, "*"}:
        response = HttpResponseNotModified()
    elif isinstance(body := _bodies.get(key, digest) or _gather(chunks(), key, digest), bytes):
        response = HttpResponse(body, content_type=content_type)
    else:
        response = StreamingHttpResponse(body, content_type=content_type)
    response["ETag"] = etag
    response["Cache-Control"] = "private, no-cache"
    return response


def _gather(chunks: Iterator[bytes], key: Hashable, digest: str) -> bytes | Iterator[bytes]:
    head, size = [], 0
    for chunk in chunks:
        head.append(chunk)
        size += len(chunk)
        if size > WHOLE_BYTES:
            return chain(head, chunks)
    body = b"".join(head)
    return body if key is None else _bodies.put(key, body, size, digest)
