"""Giving a skill's folder another `name`, and changing nothing else."""

import re

import yaml

from skills.folders import Folder, main_path
from skills.frontmatter import read_manifest

# The field with any indented lines that continue it, or its place within a {flow: mapping}.
BLOCK_FIELD = re.compile(rb"""(?<=[\r\n])( *["']?name["']?[ \t]*:)[^\r\n]*""")
CONTINUED = re.compile(rb"(?:[\r\n]+[ \t]+[^\r\n]*)*")
FLOW_FIELD = re.compile(rb"""([{,]\s*["']?name["']?\s*:)\s*(?:"[^"]*"|'[^']*'|[^,}\r\n]*)""")
MOST_TRIED = 20


def renamed(folder: Folder, name: str) -> Folder:
    """A SKILL.md that declares no name is left alone, since it goes by its folder's."""
    if not (main := main_path(folder)):
        return folder
    data = folder[main].data
    old = read_manifest(data, name)
    if old.name == name:
        return folder
    value = yaml.safe_dump([name], allow_unicode=True, default_flow_style=True, width=float("inf")).strip()[1:-1]
    fields = [*BLOCK_FIELD.finditer(data), *FLOW_FIELD.finditer(data)]
    # The parser judges which match is the real field, and where its value ends.
    for field in fields[:MOST_TRIED]:
        continued = CONTINUED.match(data, field.end())
        assert continued
        for end in (field.end(), continued.end()):
            text = data[: field.end(1)] + b" " + value.encode() + data[end:]
            new = read_manifest(text, "")
            if (new.name, new.description, new.metadata) == (name, old.description, old.metadata):
                return folder | {main: folder[main]._replace(data=text)}
    return folder
