"""`skill://` resources and the skills extension."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from operator import attrgetter
from typing import Any
from urllib.parse import unquote

from asgiref.sync import sync_to_async
from mcp.extensions.skills.catalog import SkillCatalog
from mcp.extensions.skills.server import Skills
from mcp.extensions.skills.types import (
    GetSkillRequestParams,
    GetSkillResult,
    ListSkillsRequestParams,
    ListSkillsResult,
    Skill,
    SkillResource,
)
from mcp.shared.exceptions import MCPError
from mcp.types import INVALID_PARAMS, ReadResourceRequestParams, ReadResourceResult, Resource

from skills.delivery.listing import Listed, with_mains
from skills.delivery.mcp.files import LISTING, SCHEME, files_of, read_file, root_of, uri_of
from skills.errors import Refused
from skills.folders import MAIN_FILE
from skills.models import Snapshot

PAGE = 200


class LiveSkills(Skills):
    """Results keep the SDK's defaults, private and never cached, so a selection shows at once."""

    def __init__(self) -> None:
        super().__init__(list_skills=_list_skills, get_skill=_get_skill)

    async def list_resources(self, ctx: Any) -> Sequence[Resource]:
        return [
            Resource(uri=uri_of(skill), name=skill.name, description=skill.description, mime_type="text/markdown")
            for skill in LISTING.get().skills
        ]

    async def read_resource(self, ctx: Any, params: ReadResourceRequestParams) -> ReadResourceResult:
        try:
            return ReadResourceResult(contents=[await sync_to_async(read_file)(*_locate(params.uri))])
        except Refused as refusal:
            raise MCPError(INVALID_PARAMS, str(refusal)) from refusal


async def _list_skills(ctx: Any, params: ListSkillsRequestParams) -> ListSkillsResult:
    skills = LISTING.get().skills
    start = bisect_right(skills, params.cursor or "", key=attrgetter("slug"))
    page = skills[start : start + PAGE]
    entries = await sync_to_async(lambda: list(_conforming(page)))()
    return ListSkillsResult(skills=entries, next_cursor=page[-1].slug if start + PAGE < len(skills) else None)


async def _get_skill(ctx: Any, params: GetSkillRequestParams) -> GetSkillResult:
    skill, _ = _locate(params.uri)
    if params.uri != uri_of(skill):
        raise MCPError(INVALID_PARAMS, f"That skill's address is {uri_of(skill)}.")
    [found] = await sync_to_async(lambda: list(with_mains([skill])))()
    try:
        return GetSkillResult(skill=_entry(*found))
    except ValueError as fault:
        raise MCPError(INVALID_PARAMS, f"It breaks the Agent Skills rules; use load_skill. {fault}") from fault


def _conforming(skills: Sequence[Listed]) -> Iterator[Skill]:
    """The extension forbids listing a skill that breaks the specification. The tools and resources still serve it."""
    for found in with_mains(skills):
        with suppress(ValueError):
            yield _entry(*found)


def _entry(skill: Listed, snapshot: Snapshot, main: bytes) -> Skill:
    # A host compares the frontmatter with its own reading, so the SDK does this one too.
    [parsed] = SkillCatalog({f"{root_of(skill)}/{MAIN_FILE}": main}).skills.values()
    resources = [
        SkillResource(uri=uri_of(skill, path), digest=f"sha256:{entry.sha256}", size=entry.size)
        for path, entry in files_of(snapshot).items()
    ]
    return Skill(uri=uri_of(skill), frontmatter=parsed.frontmatter, resources=resources)


def _locate(uri: str) -> tuple[Listed, str]:
    address = unquote(uri.removeprefix(SCHEME))
    skill = LISTING.get().by_slug.get(address.partition("/")[0])
    if not (uri.startswith(SCHEME) and skill and address.startswith(root := f"{root_of(skill)}/")):
        raise MCPError(INVALID_PARAMS, f"No live skill has the resource {uri[:200]!r}.")
    return skill, address.removeprefix(root)
