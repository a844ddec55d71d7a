"""The `<available_skills>` block that goes into an agent's prompt."""

import re
from collections.abc import Iterable
from html import escape

from skills.delivery.listing import Listed

OPENING, CLOSING = "<available_skills>\n", "</available_skills>"
NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def catalog_entry(skill: Listed) -> str:
    """Two skills can share a name, so the location is what tells them apart."""
    name, description, slug = (
        escape(NOT_IN_XML.sub("\ufffd", text), quote=False) for text in (skill.name, skill.description, skill.slug)
    )
    return (
        f"<skill>\n<name>{name}</name>\n<description>{description}</description>\n"
        f"<location>{slug}/SKILL.md</location>\n</skill>\n"
    )


def catalog(skills: Iterable[Listed]) -> str:
    return "".join([OPENING, *map(catalog_entry, skills), CLOSING])
