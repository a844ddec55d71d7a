"""Reading the environment and the data folder, for the settings."""

import os
import secrets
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


def data_folder() -> Path:
    folder = Path(text("DATA_DIR") or user_data_path("skillgene")).expanduser().absolute()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise SystemExit(f"Cannot use {folder} as the data folder: {error.strerror}.") from error
    return folder


def stored_secret_key(folder: Path) -> str:
    path = folder / "secret_key"
    if not path.exists():
        # Linking a finished file lets two first starts agree on one key. Temporary files have mode 0600.
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    return path.read_text().strip()
