"""Each size limit, at its default, exceeded by more than the process could hold."""

import json
import socket
import zipfile
from urllib.parse import urlsplit

from tests.faults.programs import capped
from tests.faults.site import post_form
from tests.gitrepo import GitRepo, skill_md
from tests.server import PATIENCE

MB = 1 << 20


def test_sync_refuses_each_oversized_skill_without_reading_it(new_site, clean, tmp_path):
    repo = GitRepo(tmp_path / "large", "--bare")

    def blob(data):
        return repo.git("-c", "core.compression=1", "hash-object", "-w", "--stdin", input=data)

    huge, large, main = blob(bytes(160 * MB)), blob(bytes(45 * MB)), blob(skill_md("large").encode())
    files = {"main/SKILL.md": huge, "file/SKILL.md": main, "file/huge": huge, "total/SKILL.md": main}
    files |= {f"total/{number}": large for number in range(5)}
    files |= {f"count/{name}": main for name in ["SKILL.md", *range(5000)]}
    repo.git("update-index", "--index-info", input="".join(f"100644 {o}\t{p}\n" for p, o in files.items()).encode())
    repo.git("update-ref", "refs/heads/main", repo.git("commit-tree", "-m", "Too much", repo.git("write-tree")))

    with capped(new_site("synced"), 150) as site:
        [result] = json.loads(site.run("sync_skills", repo, "--adopt", "--json"))["repositories"]

    problems = dict(site.query("SELECT slug, problem FROM skills_skill WHERE problem <> ''"))
    limits = {"main": 2 * MB, "file": 50 * MB, "total": 200 * MB, "count": 5000}
    assert (result["skills_created"], result["skills_adopted"]) == (4, 0)
    assert all(f"{limit:,}" in problems[slug] for slug, limit in limits.items()), problems
    assert site.run("verify").startswith("No faults")
    assert all(site.state()[part] == clean.synced[part] for part in ("blobs", "selections"))


def test_the_server_refuses_what_is_oversized_and_carries_on(new_site, clean, tmp_path):
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("bomb/SKILL.md", skill_md("bomb"))
        archive.writestr("bomb/zeros", bytes(60 * MB))
    with capped(new_site("synced"), 512) as site, site.start().client() as http:
        site.sign_in(http)
        processes = site.children()
        skills = f"/projects/{http.get('/projects').json()['items'][0]['project_uuid']}/skills"
        for body in (
            {"content": skill_md("large", "x" * 2 * MB)},
            {"content": skill_md("large"), "files": {"large": {"text": "x" * (50 * MB + 1)}}},
            {"content": skill_md("large"), "files": {str(number): {"text": ""} for number in range(5000)}},
        ):
            assert http.post(skills, json=body).status_code == 413

        with socket.create_connection(("127.0.0.1", urlsplit(site.url).port), PATIENCE) as raw:
            head = f"POST {skills} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {site.token}\r\n"
            raw.sendall(f"{head}Content-Length: {4096 * MB}\r\n\r\n{{".encode())
            assert raw.recv(12) == b"HTTP/1.1 413"

        upload = {"archive": ("bomb.zip", (tmp_path / "bomb.zip").read_bytes())}
        assert f"{50 * MB:,}" in post_form(http, "/p/default/new/", upload, way="zip").text
        assert site.children() == processes
    site.check(clean.synced)
