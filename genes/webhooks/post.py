"""One signed POST, to a host that the operator allows."""

import base64
import hmac
import json
import secrets
import time
from fnmatch import fnmatchcase
from typing import Any

import httpx
from django.conf import settings

from skills.errors import Invalid

SECRET_PREFIX = "whsec_"
TIMEOUT_SECONDS = 5


def new_secret() -> str:
    return SECRET_PREFIX + base64.b64encode(secrets.token_bytes(24)).decode()


def check_url(text: str) -> httpx.URL:
    """Parsed by the library that will connect, so that both read the same host."""
    try:
        url = httpx.URL(text)
    except (httpx.InvalidURL, ValueError) as error:
        raise Invalid("url: is not a valid address.") from error
    if url.scheme not in ("http", "https") or not url.raw_host or url.userinfo:
        raise Invalid("url: must start with https:// or http://, name a host, and hold no user name or password.")
    address = url.netloc.decode()
    if not any(fnmatchcase(address, host.lower()) for host in settings.WEBHOOK_HOSTS):
        raise Invalid(f"url: {address} is not allowed. The operator can add it to SKILLGENE_WEBHOOK_HOSTS.")
    return url


def signed_headers(secret: str, delivery_id: str, body: bytes) -> dict[str, str]:
    """The Standard Webhooks scheme, for which receivers have libraries."""
    timestamp = str(int(time.time()))
    key = base64.b64decode(secret.removeprefix(SECRET_PREFIX))
    signature = base64.b64encode(hmac.digest(key, f"{delivery_id}.{timestamp}.".encode() + body, "sha256")).decode()
    return {"webhook-id": delivery_id, "webhook-timestamp": timestamp, "webhook-signature": f"v1,{signature}"}


def post(url: str, secret: str, delivery_id: str, payload: Any) -> tuple[bool, str]:
    """Whether it was accepted, and what happened. A redirect is not followed: it could lead to any host."""
    body = json.dumps(payload).encode()
    headers = {"Content-Type": "application/json", **signed_headers(secret, delivery_id, body)}
    try:
        with httpx.stream("POST", check_url(url), content=body, headers=headers, timeout=TIMEOUT_SECONDS) as response:
            return response.is_success, f"HTTP {response.status_code}"
    except Invalid as refusal:
        return False, str(refusal)
    except httpx.HTTPError as error:
        return False, f"{type(error).__name__}: {error}"
