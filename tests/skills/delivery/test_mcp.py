import asyncio
import base64
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.extensions.skills.client import SkillsClient
from mcp.shared.exceptions import MCPError

from genes.actions.projects import ensure_project
from skills.folders import SYMLINK, File
from tests.api_client import make_token
from tests.factories import make_gene, make_live, revise, skill_md
from tests.server import ROOT

FILES = {"docs/潮 汐#1.md": "\ufeffHigh water.\r\n", "logo.png": b"\x89\0\xff", "alias": File(b"logo.png", SYMLINK)}


@pytest.fixture
def talk(live_server, project):
    """Runs `conversation(client)` with the SDK's own client."""
    own_token = make_token(project, "agent")

    def run(conversation, token=own_token, **options):
        async def connected():
            async with (
                httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=120) as http,
                Client(streamable_http_client(f"{live_server.url}/mcp", http_client=http), **options) as client,
            ):
                return await conversation(client)

        return asyncio.run(connected())

    return run


async def load(client, name="tide-table"):
    return (await client.call_tool("load_skill", {"name": name})).content[0].text


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_tools_list_load_and_read_live_skills(talk, project, mode):
    revise(make_gene(project, files=FILES), "Not selected.")
    make_gene(project, "draft", live=False)

    async def conversation(client):
        async def call(tool, **arguments):
            return await client.call_tool(tool, arguments)

        tools = (await client.list_tools()).tools
        assert {tool.name for tool in tools} == {"list_skills", "load_skill", "read_skill_file"}
        listed = (await call("list_skills")).content[0].text
        assert "<name>tide-table</name>" in listed and "draft" not in listed
        assert "tide-table" not in (await call("list_skills", query="moon")).content[0].text
        main, others = (await call("load_skill", name="tide-table")).content
        assert main.text == skill_md() and "logo.png" in others.text
        text = await call("read_skill_file", name="tide-table", path="./docs/潮 汐#1.md")
        assert text.content[0].text == "\ufeffHigh water.\r\n"
        picture = await call("read_skill_file", name="tide-table", path="logo.png")
        assert base64.b64decode(picture.content[0].resource.blob) == b"\x89\0\xff"
        for name, path, cause in [
            ("draft", "SKILL.md", "No skill 'draft' is live"),
            ("tide-table", "../draft/SKILL.md", "has no file"),
            ("tide-table", "alias", "is a link to 'logo.png'"),
        ]:
            refusal = await call("read_skill_file", name=name, path=path)
            assert refusal.is_error and cause in refusal.content[0].text
        [resource] = (await client.list_resources()).resources
        assert resource.uri == "skill://tide-table/SKILL.md"
        assert (await client.read_resource(resource.uri)).contents[0].text == skill_md()

    talk(conversation, mode=mode)


def test_the_skills_extension_passes_the_clients_own_verification(talk, project, monkeypatch):
    monkeypatch.setattr("skills.delivery.mcp.resources.PAGE", 2)
    make_gene(project, files=FILES | {"SKILL.md": skill_md(description="Tides.\nversion: 1.10\nhidden: true")})
    make_gene(project, "tide-table")
    make_gene(project, "Odd_Name")
    make_gene(project, "draft", live=False)

    async def conversation(client):
        skills = SkillsClient(client)
        entries = (await skills.list_skills()).skills
        assert [entry.uri for entry in entries] == [
            "skill://tide-table/SKILL.md",
            "skill://tide-table-2/tide-table/SKILL.md",
        ]
        assert entries[0].frontmatter["hidden"] is True
        assert len(entries[0].resources) == 3
        for entry in entries:
            assert (await skills.get_skill(entry.uri)).skill == entry
            for resource in entry.resources:
                assert len((await skills.read_file(entry, resource.uri)).content) == resource.size
        assert await load(client, "Odd_Name") == skill_md(name="Odd_Name")
        for unknown in (
            lambda: skills.get_skill("skill://draft/SKILL.md"),
            lambda: skills.get_skill("skill://Odd_Name/SKILL.md"),
            lambda: client.read_resource("skill://draft/SKILL.md"),
            lambda: client.read_resource("skill://tide-table/missing.md"),
        ):
            with pytest.raises(MCPError) as refusal:
                await unknown()
            assert refusal.value.code == -32602

    talk(conversation)


def test_each_token_gets_its_own_projects_current_selection(talk, project):
    other = ensure_project(slug="other")
    make_gene(other, body="Theirs.")
    gene = make_gene(project)
    assert talk(load) == skill_md()
    make_live(revise(gene, "Newer."))
    tokens = [make_token(project, "viewer"), make_token(other, "agent")] * 4

    with ThreadPoolExecutor(8) as pool:
        loaded = list(pool.map(lambda token: talk(load, token), tokens))

    assert loaded == [skill_md("Newer."), skill_md("Theirs.")] * 4


def test_bad_requests_are_refused(client, project):
    headers = {"Authorization": f"Bearer {make_token(project, 'agent')}", "Accept": "application/json"}

    def post(body, **changes):
        return client.post("/mcp", body, "application/json", headers=headers | changes).status_code

    assert post("{}", Authorization="Bearer sg_wrong") == 401
    assert post("{not json") == post(b"\xff") == post("[]") == 400
    assert post(" " * 2_000_000) == 413
    assert client.get("/mcp", headers=headers).status_code == 405


def test_the_sdk_is_not_loaded_until_it_is_used():
    code = "import sys, config.wsgi, config.urls; sys.exit('mcp' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0
