"""Limits password guessing, with counts in the database so that every process sees them.

A stranger's guesses count against their own address first, and never against a browser that has signed in before.
"""

import ipaddress
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from skills.models.sign_in import SignInAttempt

WINDOW = timedelta(minutes=15)
TRIES = 10
TRIES_ACROSS_NAMES_OR_ADDRESSES = 100
BROWSER_COOKIE = "skillgene_browser"
BROWSER_COOKIE_AGE = timedelta(days=365)
THROTTLED = "throttled"


@contextmanager
def attempt(request: HttpRequest, username: str) -> Iterator[None]:
    """Refuse if a limit is reached. Otherwise count the block as a failure, unless it ends without an error."""
    limits = _limits(request, username)
    SignInAttempt.objects.filter(created_at__lt=timezone.now() - WINDOW).delete()
    # Counted before the password is checked, so that guesses sent together cannot all slip under the limit.
    rows = SignInAttempt.objects.bulk_create(SignInAttempt(key=key) for key in limits)
    this_attempt = SignInAttempt.objects.filter(pk__in=[row.pk for row in rows])
    if any(SignInAttempt.objects.filter(key=key).count() > limit for key, limit in limits.items()):
        this_attempt.delete()
        raise ValidationError(f"Too many wrong passwords. Try again in {WINDOW.seconds // 60} minutes.", THROTTLED)
    yield
    this_attempt.delete()


def remember_browser(response: HttpResponse, username: str) -> None:
    response.set_signed_cookie(
        BROWSER_COOKIE,
        secrets.token_hex(16),
        salt=username,
        max_age=BROWSER_COOKIE_AGE,
        httponly=True,
        samesite="Lax",
        secure=settings.SESSION_COOKIE_SECURE,
    )


def _limits(request: HttpRequest, username: str) -> dict[str, int]:
    if browser := request.get_signed_cookie(BROWSER_COOKIE, None, salt=username, max_age=BROWSER_COOKIE_AGE):
        return {_key("browser", browser): TRIES}
    network = _network(request)
    limits = {
        _key("name at address", username, network): TRIES,
        _key("name", username): TRIES_ACROSS_NAMES_OR_ADDRESSES,
    }
    # A private address may be a proxy's, which everybody shares.
    if network and network.is_global:
        limits[_key("address", network)] = TRIES_ACROSS_NAMES_OR_ADDRESSES
    return limits


def _network(request: HttpRequest) -> ipaddress.IPv4Network | ipaddress.IPv6Network | None:
    """The caller's address, or for IPv6 the block that one subscriber holds."""
    try:
        address = ipaddress.ip_address(request.META.get("REMOTE_ADDR", ""))
        if settings.SECURE_PROXY_SSL_HEADER and (forwarded := request.headers.get("X-Forwarded-For")):
            # The proxy appends the address that it saw. The entries before that are the caller's own claim.
            address = ipaddress.ip_address(forwarded.rpartition(",")[2].strip())
    except ValueError:
        return None
    address = getattr(address, "ipv4_mapped", None) or address
    return ipaddress.ip_network((address, 32 if address.version == 4 else 64), strict=False)


def _key(*parts: object) -> str:
    # Hashed, because people sometimes type their password into the name field.
    return salted_hmac(__name__, repr(parts), algorithm="sha256").hexdigest()
