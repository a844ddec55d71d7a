"""Which hosts git may reach for a repository, and with whose credentials."""

import os
import re
import shlex
from fnmatch import fnmatchcase
from pathlib import Path

from django.conf import settings

from skills.errors import Forbidden, Invalid
from skills.git.process import Git, GitError
from skills.git.sources import Source

_NAME = re.compile(r"\w[\w.-]{0,99}", re.ASCII)
_OPERATOR_REFERENCE = re.compile(r"env:[A-Za-z_]\w{0,99}|file:/[^\x00-\x1f]{1,240}", re.ASCII)
# A hook that runs a sync inherits these, and they would point git at the hook's own repository.
_REPOSITORY_VARIABLE = re.compile(
    r"GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|NAMESPACE|PREFIX|SHALLOW_FILE|GRAFT_FILE|QUARANTINE_PATH|DEFAULT_HASH"
    r"|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|TRACE.*|CURL_VERBOSE)"
)
_NETWORK_VARIABLE = re.compile(r"PATH|TMPDIR|(HTTPS|ALL|NO)_PROXY|SSL_CERT_(FILE|DIR)|GIT_SSL_CA(INFO|PATH)", re.I)
# The secret travels in the environment: other users of a machine can read a command line.
_HELPER = """!f() { printf 'username=%s\\npassword=%s\\n' "$SKILLGENE_GIT_USER" "$SKILLGENE_GIT_PASSWORD"; }; f"""
_SSH_WITHOUT_SERVER_KEYS = f"ssh -F {os.devnull} -o IdentityAgent=none -o IdentitiesOnly=yes -o IdentityFile=none"
_TOKEN_USER = "x-access-token"


def check_access(source: Source, credential: str, *, trusted: bool) -> None:
    """`trusted` is for the command line and superusers, who may use anything that the server can reach."""
    if _OPERATOR_REFERENCE.fullmatch(credential):
        if not trusted:
            raise Forbidden("Only an operator may use a credential that starts with env: or file:.")
    elif credential and not _NAME.fullmatch(credential):
        raise Invalid("A credential is the name of a secret that the operator has stored, never the secret itself.")
    if trusted:
        return
    if source.scheme not in ("https", "ssh"):
        raise Forbidden("Use an https or ssh URL. Only an operator may connect a local path or an unencrypted URL.")
    if not any(fnmatchcase(source.address, host.lower()) for host in settings.GIT_HOSTS):
        allowed = ", ".join(settings.GIT_HOSTS) or "none"
        raise Forbidden(f"The operator has not allowed the host {source.address}. Allowed hosts: {allowed}.")


def git_for(source: Source, *, project: str, credential: str, trusted: bool) -> Git:
    check_access(source, credential, trusted=trusted)
    environment = _server_environment() if trusted else _bare_environment()
    config = [] if trusted else ["http.followRedirects=false"]
    login = source.login
    if credential and source.scheme == "ssh":
        key = shlex.quote(str(_secret_file(credential, project)))
        ssh = "ssh -o IdentitiesOnly=yes" if trusted else _SSH_WITHOUT_SERVER_KEYS
        environment["GIT_SSH_COMMAND"] = f"{ssh} -o BatchMode=yes -i {key}"
    elif credential and not login:
        user, colon, password = _read_secret(credential, project).partition(":")
        login = (user, password) if colon else (_TOKEN_USER, user)
    if login:
        user, password = login
        if re.search(r"[\0\r\n]", user + password):
            raise GitError("An HTTP credential is one line: a token, or user:password.")
        environment |= {"SKILLGENE_GIT_USER": user, "SKILLGENE_GIT_PASSWORD": password}
        scope = f"credential.{source.scheme}://{source.address}"
        if password:
            # Emptying the list keeps the server's own helpers from answering, and from saving this password.
            config.append("credential.helper=")
        else:
            environment |= _with_config(environment, f"{scope}.username", user)
        config.append(f"{scope}.helper={_HELPER}")
    return Git(environment, tuple(config), secrets=(login[1] or login[0],) if login else ())


def _server_environment() -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not _REPOSITORY_VARIABLE.fullmatch(name)}
    return inherited | {"GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh"}


def _bare_environment() -> dict[str, str]:
    """Nothing that could sign in as the server: no git configuration, .netrc, SSH agent or SSH keys."""
    return {name: value for name, value in os.environ.items() if _NETWORK_VARIABLE.fullmatch(name)} | {
        "HOME": os.devnull,
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_ALLOW_PROTOCOL": "https:ssh",
        "GIT_SSH_COMMAND": f"{_SSH_WITHOUT_SERVER_KEYS} -o BatchMode=yes",
    }


def _with_config(environment: dict[str, str], key: str, value: str) -> dict[str, str]:
    count = int(environment.get("GIT_CONFIG_COUNT") or 0)
    return {"GIT_CONFIG_COUNT": str(count + 1), f"GIT_CONFIG_KEY_{count}": key, f"GIT_CONFIG_VALUE_{count}": value}


def _read_secret(credential: str, project: str) -> str:
    if not credential.startswith("env:"):
        try:
            return _secret_file(credential, project).read_text("utf-8-sig").strip()
        except (OSError, UnicodeDecodeError):
            raise GitError("The credential's file cannot be read as text.") from None
    if secret := os.environ.get(credential.removeprefix("env:"), "").strip():
        return secret
    raise GitError("The credential's environment variable is not set on this machine.")


def _secret_file(credential: str, project: str) -> Path:
    """Errors leave the reference out: someone may have pasted the secret in its place."""
    if credential.startswith("env:"):
        raise GitError("An SSH credential is a private key file, not an environment variable.")
    if credential.startswith("file:"):
        path = Path(credential.removeprefix("file:"))
    else:
        path = Path(settings.DATA_DIR, "credentials", project, credential)
    if not os.path.isfile(path):
        raise GitError(f"No such credential is stored on this machine. Named ones belong in credentials/{project}/.")
    return path
