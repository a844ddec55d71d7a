"""One-time links. Nothing is stored: each is signed, and stops working once it has done its job."""

import secrets
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.core import signing
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

FIRST_ADMINISTRATOR_LINK_AGE = timedelta(days=1)


def base_url() -> str:
    """Where a link printed by a command should lead: the public address, else where `serve` last listened."""
    last = settings.DATA_DIR / "address"
    return settings.PUBLIC_URL or (last.read_text() if last.exists() else "http://127.0.0.1:8000")


def remember_address(address: str) -> None:
    (settings.DATA_DIR / "address").write_text(address)


def administrator_exists() -> bool:
    return User.objects.filter(is_superuser=True).exists()


def first_administrator_path() -> str | None:
    if administrator_exists():
        return None
    return reverse("first_administrator", args=[_signer().sign(secrets.token_hex(4))])


def opens_first_administrator(token: str) -> bool:
    try:
        _signer().unsign(token, max_age=FIRST_ADMINISTRATOR_LINK_AGE)
    except signing.BadSignature:
        return False
    return not administrator_exists()


def set_password_path(user: User) -> str:
    """Works until the user sets a password or signs in, and for PASSWORD_RESET_TIMEOUT at most."""
    uid = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("set_password", args=[uid, default_token_generator.make_token(user)])


def _signer() -> signing.TimestampSigner:
    return signing.TimestampSigner(salt="first administrator", sep=".")
