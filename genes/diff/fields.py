"""Frontmatter, compared field by field."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from skills.frontmatter import Manifest


class FieldChange(NamedTuple):
    name: str
    old: str | None
    new: str | None

    @property
    def status(self) -> str:
        return "added" if self.old is None else "removed" if self.new is None else "changed"


def is_comparable(manifest: Manifest) -> bool:
    """Frontmatter that was read by guesswork is better seen as source."""
    return not manifest.problem and not any("not valid YAML" in warning for warning in manifest.warnings)


def changed_fields(old: dict[str, Any], new: dict[str, Any], prefix: str = "") -> Iterator[FieldChange]:
    for key in new | old:
        before, after = old.get(key, {}), new.get(key, {})
        if isinstance(before, dict) and isinstance(after, dict) and (before or after):
            yield from changed_fields(before, after, f"{prefix}{key}.")
        elif before != after or (key in old) != (key in new):
            yield FieldChange(
                prefix + key, _as_text(before) if key in old else None, _as_text(after) if key in new else None
            )


def _as_text(value: Any) -> str:
    if isinstance(value, list) and value and all(isinstance(item, str) for item in value):
        return "\n".join(f"- {item}" for item in value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
