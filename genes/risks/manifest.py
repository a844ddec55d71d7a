"""Rules on SKILL.md's frontmatter."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from genes.diff.comparison import Comparison
from genes.diff.files import FileChange
from genes.risks.flags import Flag, flag

TOOL = re.compile(r"[^\s,()\[\]\"']+(?:\([^()]*\)?)?")
MAX_COMPARED_TOOLS = 200


def manifest_flags(comparison: Comparison) -> Iterator[Flag]:
    if not (comparison.main and comparison.manifests):
        return
    file, (old, new) = comparison.main, comparison.manifests
    granted = _tools(old.frontmatter.get("allowed-tools", ""))
    known = set(granted)
    added = [tool for tool in _tools(new.frontmatter.get("allowed-tools", "")) if tool not in known]
    wider = [tool for at, tool in enumerate(added) if at >= MAX_COMPARED_TOOLS or not _covers(granted, tool)]
    if wider:
        yield flag("allowed-tools", file.path, _field_line(file, "allowed-tools"), ", ".join(wider))
    if file.old and not new.problem and old.description.split() != new.description.split():
        yield flag("description", file.path, _field_line(file, "description"), "It decides when agents use the skill")


def _tools(value: Any) -> list[str]:
    return TOOL.findall(" ".join(map(str, value)) if isinstance(value, list) else str(value or ""))


def _covers(granted: list[str], tool: str) -> bool:
    """`Bash` covers `Bash(git:*)`, which covers `Bash(git log:*)` but not `Bash(gitk:*)`."""
    return any(
        grant == tool.partition("(")[0] or fnmatchcase(tool.replace(":*", " *"), grant.replace(":*", " *"))
        for grant in granted[:MAX_COMPARED_TOOLS]
    )


def _field_line(file: FileChange, name: str) -> int:
    lines = enumerate(file.new_lines or (), 1)
    return next((number for number, line in lines if line.lstrip("\"'").startswith(name)), 1)
