"""The live skills of a server, read with a token."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from uuid import UUID

import httpx

from skills.delivery.bundle import bundle_digest, read_bundle
from skills.errors import Invalid, Refused
from skills.folders import Folder

PATIENCE = httpx.Timeout(120, connect=10)


class Remote:
    def __init__(self, url: str, token: str) -> None:
        if not url.lower().startswith(("http://", "https://")):
            raise Invalid("--url: give the server's address, starting with https:// or http://.")
        if not (token and token.isascii() and token.isprintable()):
            raise Invalid("With --url, set SKILLGENE_TOKEN to an API token. The agent role is enough.")
        self._url = url.rstrip("/")
        # Certificates take long to load, and plain HTTP has no use for them.
        self._client = httpx.Client(
            headers={"Authorization": f"Bearer {token}"}, timeout=PATIENCE, verify=url.lower().startswith("https")
        )
        with self._get("/projects", {}) as response:
            response.read()
        try:
            [project] = response.json()["items"]
            self.project_id, self.project = str(UUID(project["project_uuid"])), str(project["slug"])
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise Refused(f"{self._url} does not answer like a Skillgene server.") from error

    def skills(self, held: Mapping[str, str], scratch: Path) -> Iterator[tuple[str, Folder | None]]:
        condition = {"If-None-Match": f'"{bundle_digest(held)}"'}
        with tempfile.TemporaryFile(dir=scratch) as download:
            with self._get(f"/projects/{self.project_id}/bundle", condition) as response:
                download.writelines(response.iter_bytes())
            if response.status_code == httpx.codes.NOT_MODIFIED:
                yield from dict.fromkeys(held).items()
            else:
                yield from read_bundle(download)

    @contextmanager
    def _get(self, path: str, headers: dict[str, str]) -> Iterator[httpx.Response]:
        try:
            with self._client.stream("GET", self._url + path, headers=headers) as response:
                if response.status_code not in (httpx.codes.OK, httpx.codes.NOT_MODIFIED):
                    raise Refused(f"{self._url} answered {response.status_code}. {_advice(response)}".strip())
                yield response
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise Refused(f"Could not read from {self._url}: {error}") from error


def _advice(response: httpx.Response) -> str:
    if response.has_redirect_location:
        return f"It redirects to {response.headers['Location']!r}; the token is only sent to the address you give."
    return {
        401: "SKILLGENE_TOKEN is unknown there, expired or revoked.",
        404: "Give the server's address without a page's path.",
    }.get(response.status_code, "")
