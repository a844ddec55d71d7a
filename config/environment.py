"""Reading the environment and the data folder, for the settings."""

import os
import secrets
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path


def text(name: str, default: str = "") -> str:
    return os.environ.get(f"SKILLGENE_{name}", "").strip() or default


def words(name: str, default: str = "") -> list[str]:
    return text(name, default).replace(",", " ").split()


def number(name: str, default: int) -> int:
    value = text(name, str(default))
    if not value.isdecimal():
        raise SystemExit(f"SKILLGENE_{name} must be a whole number, not {value!r}.")
    return int(value)


def flag(name: str) -> bool:
    return text(name).lower() in {"1", "true", "yes", "on"}


def _is_client() -> bool:
    """Whether this command only talks to a server. It runs on agents' machines, and must leave nothing there."""
    command, *arguments = sys.argv[1:] or [""]
    return command == "export_skills" and any(each.partition("=")[0] in ("--u", "--ur", "--url") for each in arguments)


def data_folder() -> Path:
    folder = Path(text("DATA_DIR") or user_data_path("skillgene")).expanduser().absolute()
    if _is_client():
        return folder
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise SystemExit(f"Cannot use {folder} as the data folder: {error.strerror}.") from error
    return folder


def stored_secret_key(folder: Path) -> str:
    if _is_client():
        return secrets.token_urlsafe(50)
    path = folder / "secret_key"
    if not path.exists():
        # Linking a finished file lets two first starts agree on one key. Temporary files have mode 0600.
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    return path.read_text().strip()
