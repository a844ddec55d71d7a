"""Ordinary tools, for the many hosts that lack the skills extension. Their docstrings are what a model reads."""

from collections.abc import Callable
from posixpath import normpath
from typing import Any

from asgiref.sync import sync_to_async
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import EmbeddedResource, TextContent, TextResourceContents

from skills.delivery.catalog import catalog
from skills.delivery.listing import Listed, with_mains
from skills.delivery.mcp.files import LISTING, files_of, read_file
from skills.errors import Refused
from skills.folders import MAIN_FILE


async def list_skills(query: str = "") -> str:
    """List the available skills with what each is for. `query` keeps those that mention all of its words."""
    words = query.casefold().split()
    texts = ((skill, f"{skill.slug} {skill.name} {skill.description}".casefold()) for skill in LISTING.get().skills)
    return catalog(skill for skill, text in texts if all(word in text for word in words))


async def load_skill(name: str) -> list[str]:
    """Load a skill's instructions, by its name or its folder's, and list its other files."""
    skill = _find(name)
    [(_, snapshot, main)] = await sync_to_async(lambda: list(with_mains([skill])))()
    others = "".join(f"\n{path}" for path in files_of(snapshot) if path != MAIN_FILE)
    return [main.decode(), f"Other files, for read_skill_file:{others}"] if others else [main.decode()]


async def read_skill_file(name: str, path: str) -> TextContent | EmbeddedResource:
    """Read one of a skill's files, by its path inside the skill, such as references/guide.md."""
    try:
        file = await sync_to_async(read_file)(_find(name), normpath(path))
    except Refused as refusal:
        raise ToolError(str(refusal)) from refusal
    return TextContent(text=file.text) if isinstance(file, TextResourceContents) else EmbeddedResource(resource=file)


def _find(name: str) -> Listed:
    listing = LISTING.get()
    if skill := listing.by_slug.get(name.removesuffix(f"/{MAIN_FILE}")):
        return skill
    named = [skill for skill in listing.skills if skill.name == name]
    if len(named) > 1:
        raise ToolError(f"Several skills have that name. Give one of: {', '.join(skill.slug for skill in named)}.")
    if not named:
        raise ToolError(f"No skill {name!r} is live. list_skills shows those that are.")
    return named[0]


TOOLS: list[Callable[..., Any]] = [list_skills, load_skill, read_skill_file]
