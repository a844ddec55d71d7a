"""Where a repository is, and when two spellings mean the same one."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from skills.errors import Invalid
from skills.git.process import printable

MAX_SOURCE_LENGTH = 1000

_DEFAULT_PORTS = {"https": 443, "http": 80, "ssh": 22, "git": 9418}
# These ignore letter case in a repository's path.
_FORGES = {"github.com", "gitlab.com", "bitbucket.org"}
_SCP = re.compile(r"(?:(?P<user>[^/@]+)@)?(?P<host>\[[^/\]]+\]|[^/:@]+):(?P<path>.+)")
_HOST = re.compile(r"\w[\w.-]*|[0-9a-f:]+", re.ASCII)
_SSH_USER = re.compile(r"\w[\w.+-]*", re.ASCII)


@dataclass(frozen=True)
class Source:
    location: str  # What is stored, shown and given to git. It never holds a password or a token.
    identity: str  # The same for every spelling.
    scheme: str = "file"
    host: str = ""
    port: int | None = None  # None for the scheme's usual one.
    login: tuple[str, str] | None = field(default=None, repr=False)

    @property
    def is_local(self) -> bool:
        return self.scheme == "file"

    @property
    def address(self) -> str:
        return _bracketed(self.host) + (f":{self.port}" if self.port else "")


def parse_source(text: str) -> Source:
    """Errors never quote `text`, which may hold a password."""
    text = text.strip()
    if not text:
        raise Invalid("Give the repository's path or URL.")
    if len(text) > MAX_SOURCE_LENGTH or re.search(r"[\x00-\x1f\x7f]", text) or printable(text) != text:
        raise Invalid(f"A repository's path or URL is one line of UTF-8, at most {MAX_SOURCE_LENGTH} characters long.")
    if text.lower().startswith("file://"):
        return _local(unquote(text[len("file://") :]).removeprefix("localhost"))
    if "://" in text:
        return _url(text)
    if (match := _SCP.fullmatch(text)) and not os.path.exists(text):
        return _scp(match["user"], match["host"].strip("[]").lower(), match["path"])
    return _local(text)


def stored_source(location: str) -> Source:
    """A stored path is taken as it is, so that an error names the path that was connected."""
    return Source(location, location) if location.startswith("/") else parse_source(location)


def safe_to_show(text: str) -> str:
    try:
        return parse_source(text).location
    except Invalid:
        return "(an invalid source)"


def _local(text: str) -> Source:
    if "\0" in text:
        raise Invalid("A path cannot hold a NUL character.")
    path = os.path.realpath(os.path.expanduser(text))
    if os.path.basename(path) == ".git":
        path = os.path.dirname(path)
    return Source(location=path, identity=path)


def _url(text: str) -> Source:
    try:
        url = urlsplit(text)
        port = url.port
    except ValueError:
        raise Invalid("The URL's host or port is not valid. Percent-encode any / # or ? in a password.") from None
    scheme = url.scheme.removeprefix("git+")
    if scheme not in _DEFAULT_PORTS:
        raise Invalid("A repository's URL starts with https://, ssh://, http://, git:// or file://.")
    if url.query or url.fragment or re.search(r":.*@", url.path):
        raise Invalid("A repository's URL has no ? or # part. Percent-encode any / # or ? in a password.")
    host, port = url.hostname or "", None if port == _DEFAULT_PORTS[scheme] else port
    # Over HTTP a user name alone is often a token, so it is as secret as a password.
    user = url.username if scheme == "ssh" else None
    has_login = scheme in ("http", "https") and (url.username or url.password)
    login = (unquote(url.username or ""), unquote(url.password or "")) if has_login else None
    address = _checked_address(user, host) + (f":{port}" if port else "")
    path = url.path.rstrip("/")
    return Source(f"{scheme}://{address}{path}", _identity(host, port, unquote(path)), scheme, host, port, login)


def _scp(user: str | None, host: str, path: str) -> Source:
    if path.startswith((":", "-")) or "@" in path:
        raise Invalid("Write an SSH address as user@host:path, without a password.")
    # On a plain server a relative path is inside that user's home, so two users' are two repositories.
    in_home = user not in (None, "git") and not path.startswith("/") and host not in _FORGES
    identity = _identity(host, None, f"~{user}/{path}" if in_home else path)
    return Source(f"{_checked_address(user, host)}:{path.rstrip('/') or '/'}", identity, "ssh", host)


def _checked_address(user: str | None, host: str) -> str:
    if not _HOST.fullmatch(host) or (user and not _SSH_USER.fullmatch(user)):
        raise Invalid("The URL's host or user name is not valid.")
    return (f"{user}@" if user else "") + _bracketed(host)


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _identity(host: str, port: int | None, path: str) -> str:
    path = path.strip("/").removesuffix(".git").rstrip("/").replace("\0", "%00")
    return f"{host}{f':{port}' if port else ''}/{path.lower() if host in _FORGES else path}"
