from typing import NamedTuple

LABELS = {
    "secret": "Likely secret",
    "pipe-to-shell": "Download piped to a shell",
    "hidden-characters": "Hidden characters",
    "allowed-tools": "Wider allowed-tools",
    "outside-link": "Link out of the folder",
    "script": "New or changed script",
    "not-scanned": "Not scanned",
    "outside-url": "New outside URL",
    "description": "Changed description",
    "growth": "Large growth",
}
SERIOUS = frozenset({"secret", "pipe-to-shell", "hidden-characters", "allowed-tools"})


class Flag(NamedTuple):
    """`line` counts from 1 in the new file, and is None for a whole file. `detail` may quote the file."""

    rule: str
    label: str
    path: str
    line: int | None
    detail: str = ""

    @property
    def serious(self) -> bool:
        return self.rule in SERIOUS


def flag(rule: str, path: str, line: int | None, detail: str = "") -> Flag:
    return Flag(rule, LABELS[rule], path, line, detail)
