"""The products that are compared, each behind the same few calls."""

import io
import json
import subprocess
import tarfile
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import Any

import httpx

from tests.gitrepo import GitRepo
from tests.server import ROOT, SIGN_IN


class Peer:
    """One product's HTTP API. A version is whatever string the product identifies it by."""

    package: str
    requirements: list[str]  # What its virtual environment holds.
    health: str
    args: list[str]  # For the interpreter. Here and in `env`, {port}, {db} and {home} are filled in.
    env: list[str]
    add: Callable[..., str]  # (name, text) -> version
    promote: Callable[..., None]  # (name, version)
    live: Callable[..., str]  # (name) -> text
    history: Callable[..., list[str]]  # (name, limit) -> versions, newest first
    open_diff: Callable[..., None] | None = None  # (page, name, version): compare it with the one before
    cookies: dict[str, str] = {}
    keeps_data = True

    def __init__(self, port: int) -> None:
        self.http = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=30, trust_env=False)
        self.http.headers["Accept-Encoding"] = "identity"  # On loopback, compression only costs time.

    def call(self, method: str, path: str, **options: Any) -> Any:
        response = self.http.request(method, path, **options).raise_for_status()
        return response.json() if response.content else None

    def sign_in(self, python: Path, env: dict[str, str]) -> None:
        """Get credentials from the running server, where the product needs them."""

    def create(self, name: str) -> None:
        """Create an empty skill, where the product needs that as a separate step."""

    def live_path(self, name: str) -> str | None:
        """Where one request reads the live text, if one does."""

    def bulk_live(self) -> dict[str, str] | None:
        """Return every live text without a request per skill, where the product can."""

    def import_seconds(self, corpus: dict[str, list[str]], folder: Path) -> float | None:
        """Time importing the versions from a git repository, start-up included, where the product can."""


class MlflowPrompts(Peer):
    package, health, api = "mlflow", "/health", "/api/2.0/mlflow"
    requirements = ["mlflow", "uvloop", "httptools"]
    args = [
        "-m",
        "mlflow",
        "server",
        "--host",
        "127.0.0.1",
        "--port",
        "{port}",
        "--workers",
        "2",
        "--uvicorn-opts=--no-access-log",
    ]
    args += ["--backend-store-uri", "sqlite:///{db}"]
    env = ["MLFLOW_DISABLE_TELEMETRY=true", "MLFLOW_MODEL_CATALOG_URI=", "MLFLOW_SERVER_ENABLE_JOB_EXECUTION=false"]
    marker = {"key": "mlflow.prompt.is_prompt", "value": "true"}

    def text(self, version: Any) -> str:
        return str(next(tag["value"] for tag in version["tags"] if tag["key"] == "mlflow.prompt.text"))

    def search(self, kind: str, where: str = "", limit: int = 1000, **more: str) -> Any:
        params = {"filter": f"tags.`mlflow.prompt.is_prompt` = 'true'{where}", "max_results": limit, **more}
        return self.call("GET", f"{self.api}/{kind}/search", params=params)[kind.replace("-", "_")]

    def create(self, name: str) -> None:
        self.call("POST", f"{self.api}/registered-models/create", json={"name": name, "tags": [self.marker]})

    def add(self, name: str, text: str) -> str:
        tags = [self.marker, {"key": "mlflow.prompt.text", "value": text}]
        body = {"name": name, "source": "dummy-source", "tags": tags}  # The source that MLflow's own client sends.
        return str(self.call("POST", f"{self.api}/model-versions/create", json=body)["model_version"]["version"])

    def promote(self, name: str, version: str) -> None:
        body = {"name": name, "alias": "live", "version": version}
        self.call("POST", f"{self.api}/registered-models/alias", json=body)

    def live_path(self, name: str) -> str:
        return f"{self.api}/registered-models/alias?name={name}&alias=live"

    def live(self, name: str) -> str:
        return self.text(self.call("GET", self.live_path(name))["model_version"])

    def history(self, name: str, limit: int) -> list[str]:
        found = self.search("model-versions", f" AND name = '{name}'", limit, order_by="version_number DESC")
        return [v["version"] for v in found]

    def bulk_live(self) -> dict[str, str]:
        groups: dict[str, list[str]] = {}  # Search cannot filter by alias: one search per live version number.
        for model in self.search("registered-models"):
            groups.setdefault(model["aliases"][0]["version"], []).append(repr(model["name"]))
        filters = [f" AND version_number = {v} AND name IN ({','.join(names)})" for v, names in groups.items()]
        return {v["name"]: self.text(v) for where in filters for v in self.search("model-versions", where)}

    def open_diff(self, page: Any, name: str, version: str) -> None:
        page.goto(f"/#/prompts/{name}", wait_until="commit")
        page.get_by_text("Compare", exact=True).first.dispatch_event("click")


class MlflowSkills(Peer):
    package, health, api = "mlflow", "/health", "/api/3.0/mlflow/skills"
    requirements, args, env = MlflowPrompts.requirements, MlflowPrompts.args, MlflowPrompts.env

    def add(self, name: str, text: str) -> str:
        archive, entry = io.BytesIO(), tarfile.TarInfo("SKILL.md")
        entry.size = len(text.encode())
        with tarfile.open(fileobj=archive, mode="w:gz", compresslevel=1) as tar:
            tar.addfile(entry, io.BytesIO(text.encode()))
        files = {"metadata": (None, json.dumps({"name": name})), "content": ("content.tar.gz", archive.getvalue())}
        return str(self.call("POST", f"{self.api}/{name}/versions", files=files)["version"])

    def promote(self, name: str, version: str) -> None:
        self.call("POST", f"{self.api}/{name}/aliases", json={"alias": "live", "version": int(version)})

    def live(self, name: str) -> str:
        folder = self.call("GET", f"{self.api}/{name}/aliases/live")["source"].partition(":/")[2]
        file = self.http.get(f"/api/2.0/mlflow-artifacts/artifacts/{folder}/SKILL.md")
        return file.raise_for_status().content.decode()

    def history(self, name: str, limit: int) -> list[str]:
        found = self.call("GET", f"{self.api}/{name}/versions?max_results={limit}&order_by=version+DESC")
        return [str(v["version"]) for v in found["skill_versions"]]


class Phoenix(Peer):
    package, health = "arize-phoenix", "/healthz"
    requirements = ["arize-phoenix", "opentelemetry-sdk<1.46", "uvloop", "httptools"]
    # The gRPC trace collector binds every interface whatever PHOENIX_HOST says, so it is left off.
    launcher = """import asyncio, phoenix.server.grpc_server as grpc, phoenix.server.main as cli; \
        grpc.GrpcServer.__aenter__ = lambda self: asyncio.sleep(0); cli.main()"""
    args = ["-c", launcher, "serve"]
    env = [
        "PHOENIX_HOST=127.0.0.1",
        "PHOENIX_PORT={port}",
        "PHOENIX_SQL_DATABASE_URL=sqlite:///{db}",
        "PHOENIX_TELEMETRY_ENABLED=false",
        "PHOENIX_ALLOW_EXTERNAL_RESOURCES=false",
        "PHOENIX_ALLOWED_SANDBOX_PROVIDERS=NONE",
        "PHOENIX_DISABLE_AGENT_ASSISTANT=true",
        "PHOENIX_ENABLE_MCP_SERVER=false",
        "PHOENIX_LOGGING_LEVEL=warning",
    ]

    def add(self, name: str, text: str) -> str:
        chat = {"type": "chat", "messages": [{"role": "system", "content": text}]}
        version = {"template": chat, "template_type": "CHAT", "template_format": "NONE", "model_name": "unused"}
        version |= {"model_provider": "OPENAI", "invocation_parameters": {"type": "openai", "openai": {}}}
        return str(self.call("POST", "/v1/prompts", json={"prompt": {"name": name}, "version": version})["data"]["id"])

    def promote(self, name: str, version: str) -> None:
        self.call("POST", f"/v1/prompt_versions/{version}/tags", json={"name": "live"})

    def live_path(self, name: str) -> str:
        return f"/v1/prompts/{name}/tags/live"

    def live(self, name: str) -> str:
        return str(self.call("GET", self.live_path(name))["data"]["template"]["messages"][0]["content"])

    def history(self, name: str, limit: int) -> list[str]:
        return [v["id"] for v in self.call("GET", f"/v1/prompts/{name}/versions?limit={limit}")["data"]]

    def bulk_live(self) -> dict[str, str]:
        query = """{prompts(first: 1000) {edges {node {name version(tagName: "live") {template {
            ... on PromptChatTemplate {messages {content {... on TextContentPart {text {text}}}}}}}}}}}"""
        nodes = [e["node"] for e in self.call("POST", "/graphql", json={"query": query})["data"]["prompts"]["edges"]]
        return {n["name"]: n["version"]["template"]["messages"][0]["content"][0]["text"]["text"] for n in nodes}

    def open_diff(self, page: Any, name: str, version: str) -> None:
        prompts = self.call("GET", "/v1/prompts?limit=1000")["data"]
        prompt = next(prompt["id"] for prompt in prompts if prompt["name"] == name)
        page.goto(f"/prompts/{prompt}/versions/{version}", wait_until="commit")
        page.get_by_text("Diff", exact=True).first.click()


class Skillgene(Peer):
    """This checkout, installed, with its default settings and every request's token checked."""

    package, health = "skillgene", "/healthz"
    requirements = [str(ROOT)]
    args = ["-m", "skillgene", "serve", "--port", "{port}", "--workers", "2"]
    env = ["SKILLGENE_DATA_DIR={home}/data"]

    def sign_in(self, python: Path, env: dict[str, str]) -> None:
        if "Authorization" not in self.http.headers:
            self.python, self.environment = python, env
            self.http.headers["Authorization"] = f"Bearer {self.run('create_token', 'benchmark', '--role', 'reviewer')}"
            self.cookies = {"sessionid": self.run("shell", "-v0", "-c", SIGN_IN)}
            self.project = f"/projects/{self.call('GET', '/projects')['items'][0]['project_uuid']}"
            self.skills: dict[str, dict[str, str]] = {}

    def run(self, *words: str, data: Path | None = None) -> str:
        env = self.environment | ({"SKILLGENE_DATA_DIR": str(data)} if data else {})
        return subprocess.check_output([self.python, "-m", "skillgene", *words], env=env, text=True).strip()

    def gene(self, name: str) -> str:
        return f"{self.project}/genes/{self.skills[name]['gene_id']}"

    def add(self, name: str, text: str) -> str:
        if name not in self.skills:
            self.skills[name] = self.call("POST", f"{self.project}/skills", json={"content": text})
            return self.skills[name]["revision_id"]
        body = {"content": text, "mutation_reason": "Reword three lines"}
        return str(self.call("POST", f"{self.gene(name)}/revisions", json=body)["revision_id"])

    def promote(self, name: str, version: str) -> None:
        body = {"selected_revision_id": version, "policy": "manual", "reason": "Reads better"}
        self.call("POST", f"{self.gene(name)}/select", json=body)

    def live_path(self, name: str) -> str:
        return f"{self.project}/skills/{self.skills[name]['skill_id']}"

    def live(self, name: str) -> str:
        return str(self.call("GET", self.live_path(name))["content"])

    def history(self, name: str, limit: int) -> list[str]:
        return [item["revision_id"] for item in self.call("GET", f"{self.gene(name)}/revisions?limit={limit}")["items"]]

    def bulk_live(self) -> dict[str, str]:
        return {skill["slug"]: skill["content"] for skill in self.call("GET", f"{self.project}/context")["skills"]}

    def open_diff(self, page: Any, name: str, version: str) -> None:
        page.goto(f"/p/default/skills/{name}/evolution/?from=1&to=2", wait_until="commit")

    def import_seconds(self, corpus: dict[str, list[str]], folder: Path) -> float:
        repo = GitRepo(folder)
        for texts in zip(*corpus.values(), strict=True):
            repo.commit({f"{name}/SKILL.md": text for name, text in zip(corpus, texts, strict=True)})
        repo.git("gc", "--quiet")
        # Into a database of its own: the server's already holds this content, which would save the writes.
        self.run("migrate", data=folder / ".data")
        start = perf_counter()
        report = self.run("sync_skills", "--json", str(repo), data=folder / ".data")
        seconds = perf_counter() - start
        assert json.loads(report)["repositories"][0]["revisions_created"] == sum(map(len, corpus.values()))
        return seconds


class Floor(Skillgene):
    """See floor.py."""

    package, requirements, keeps_data = "granian", ["granian", "orjson"], False
    args = ["-m", "granian", "--interface", "wsgi", "--port", "{port}", "--blocking-threads", "1", "floor:application"]
    env = [f"PYTHONPATH={Path(__file__).parent}"]
    import_seconds = Peer.import_seconds

    def sign_in(self, python: Path, env: dict[str, str]) -> None:
        self.project, self.skills = "/projects/only", {}
