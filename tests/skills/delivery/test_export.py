import io
import json
import os
import shutil
import subprocess
import sys
import threading
import uuid
import warnings
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from django.core.management import CommandError, call_command

from genes.actions.projects import ensure_project
from genes.actions.switch import set_enabled
from skills.access import OPERATOR
from skills.delivery.bundle import bundle_chunks
from skills.delivery.export import disk, run
from skills.delivery.export.record import RECORD
from skills.folders import EXECUTABLE, SYMLINK, File
from tests.api_client import make_token
from tests.factories import make_gene, make_live, revise, skill_md
from tests.server import MANAGE, ROOT


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "work" / "skills"


def export(folder, *arguments):
    output = io.StringIO()
    call_command("export_skills", str(folder), *arguments, stdout=output, stderr=output)
    return output.getvalue()


def tree(folder):
    return {path: state for path, state in disk.scan(folder).items() if not path.startswith(".skillgene-export")}


def link(target):
    return File(str(target).encode(), SYMLINK)


def switch_off(gene):
    set_enabled(gene=gene, enabled=False, reason="Broken", actor=OPERATOR)


@pytest.fixture(params=["exchange", "two renames"])
def _either_way(request, monkeypatch):
    if request.param != "exchange":
        monkeypatch.setattr(disk, "_exchange", lambda *_: False)


@pytest.mark.usefixtures("_either_way")
def test_the_folder_follows_every_decision(project, folder):
    gene = make_gene(project, files={"bin/run": File(b"#!/bin/sh\r\n", EXECUTABLE), "图.png": b"\0\xff"})
    skill = folder / "tide-table"
    assert "1 added" in export(folder)
    assert (skill / "图.png").read_bytes() == b"\0\xff"
    assert [os.access(skill / path, os.X_OK) for path in ("bin/run", "SKILL.md")] == [True, False]
    first, inode = tree(folder), skill.stat().st_ino

    candidate = revise(gene, "Newer.", files={"图.png": None})
    assert "1 unchanged" in export(folder)
    assert skill.stat().st_ino == inode

    make_live(candidate)
    assert "updated tide-table" in export(folder)
    assert set(tree(skill)) == {"SKILL.md", "bin/run"}
    assert (skill / "SKILL.md").read_text() == skill_md("Newer.")

    make_live(gene.live_revision)
    export(folder)
    assert tree(folder) == first

    shutil.rmtree(skill)
    export(folder)
    assert tree(folder) == first

    switch_off(gene)
    assert "removed tide-table" in export(folder)
    assert [path for path in folder.iterdir() if path.is_dir()] == []


EDITS = {
    "changed": lambda skill: (skill / "SKILL.md").write_text("Mine."),
    "added": lambda skill: (skill / "notes.md").write_text("Mine."),
    "deleted": lambda skill: (skill / "SKILL.md").unlink(),
    "made executable": lambda skill: (skill / "SKILL.md").chmod(0o755),
    "a pipe": lambda skill: os.mkfifo(skill / "pipe"),
}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("decide", [switch_off, lambda gene: make_live(revise(gene, "Newer.")), lambda gene: None])
def test_a_local_edit_is_kept_and_holds_up_no_other_skill(gene, folder, edit, decide):
    export(folder)
    EDITS[edit](folder / "tide-table")
    edited = tree(folder / "tide-table")
    decide(gene)
    make_gene(gene.project, "other")

    for _ in range(2):
        with pytest.raises(CommandError, match=r"tide-table: .*local edits"):
            export(folder)
    assert tree(folder / "tide-table") == edited
    assert (folder / "other" / "SKILL.md").exists()

    export(folder, "--force")
    export(folder.with_name("clean"))
    assert tree(folder) == tree(folder.with_name("clean"))


def test_caches_that_an_agent_leaves_are_no_edit(gene, folder):
    export(folder)
    (folder / "tide-table" / "__pycache__").mkdir()
    (folder / "tide-table" / "__pycache__" / "run.pyc").write_bytes(b"\0")
    assert "1 unchanged" in export(folder)

    make_live(revise(gene, "Newer."))
    assert "1 updated" in export(folder)


def test_a_folder_that_it_did_not_write_is_never_touched(gene, folder):
    for name in ("tide-table", "mine"):
        (folder / name).mkdir(parents=True)
        (folder / name / "SKILL.md").write_text(skill_md())
    before = tree(folder)

    with pytest.raises(CommandError, match="no export wrote it"):
        export(folder, "--force")
    switch_off(gene)
    export(folder, "--force")

    assert tree(folder) == before


def test_a_link_in_a_skills_place_is_not_followed(gene, folder, tmp_path):
    export(folder)
    (folder / "tide-table").rename(tmp_path / "elsewhere")
    (folder / "tide-table").symlink_to(tmp_path / "elsewhere")
    before = tree(tmp_path / "elsewhere")

    for decide in (lambda: make_live(revise(gene, "Newer.")), lambda: switch_off(gene)):
        decide()
        with pytest.raises(CommandError, match="a link or a file has taken its place"):
            export(folder, "--force")

    assert (folder / "tide-table").is_symlink()
    assert tree(tmp_path / "elsewhere") == before


@pytest.mark.parametrize("name", [run.LOCK, run.SCRATCH, RECORD])
def test_a_link_in_place_of_its_own_files_is_not_written_through(gene, folder, tmp_path, name):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "precious").write_text("Mine.")
    before = tree(outside)
    folder.mkdir(parents=True)
    (folder / name).symlink_to(outside if name == run.SCRATCH else outside / "precious")

    with pytest.raises(CommandError, match=name):
        export(folder)
    assert tree(outside) == before


def test_only_links_that_stay_inside_their_skill_are_made(project, folder, tmp_path):
    inside = {"alias.md": link("SKILL.md"), "a/b/top": link("../..")}
    outside = {"absolute": link(tmp_path), "up": link("../.."), "chain": link("a/b/top/../x")}
    make_gene(project, files=inside | outside)

    output = export(folder)

    assert set(tree(folder / "tide-table")) == {"SKILL.md", *inside}
    assert all(f"left out {path!r}" in output for path in outside)
    assert "1 unchanged" in export(folder)


def test_names_that_a_disk_takes_to_be_the_same_overwrite_nothing(tmp_path):
    """Two spellings of one path stand in for a disk that ignores case."""
    (tmp_path / "outside").mkdir()
    clashes = [{"a": File(b"1"), "./a": File(b"2")}, {"a": link(tmp_path / "outside"), "./a/b": File(b"2")}]
    for number, clash in enumerate(clashes):
        with pytest.raises(FileExistsError):
            disk.write_folder(tmp_path / str(number), clash)
    assert tree(tmp_path / "outside") == {}


def test_two_projects_share_a_folder_without_touching_each_others_skills(gene, folder):
    other = ensure_project(slug="other")
    make_gene(other, "theirs")
    export(folder)
    export(folder, "--project", "other")
    export(folder)
    before = tree(folder)
    assert set(before) == {"theirs/SKILL.md", "tide-table/SKILL.md"}

    make_gene(other, "tide-table", body="Theirs.")
    with pytest.raises(CommandError, match="another project, 'default'"):
        export(folder, "--project", "other", "--force")
    assert tree(folder) == before


def test_a_record_that_names_a_path_outside_is_refused(gene, folder):
    export(folder)
    shutil.copytree(folder / "tide-table", folder.parent / "precious")
    (folder / RECORD).write_text((folder / RECORD).read_text().replace('"tide-table"', '"../precious"'))

    with pytest.raises(CommandError, match="damaged"):
        export(folder)
    assert (folder.parent / "precious" / "SKILL.md").exists()


def test_a_full_disk_leaves_the_old_copy_whole(gene, folder, monkeypatch):
    export(folder)
    before = tree(folder)
    make_live(revise(gene, "Newer."))

    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(disk, "_write_new", full)
    with pytest.raises(CommandError, match="No space left"):
        export(folder)
    assert tree(folder) == before


class Fixed:
    project_id, project = "1", "default"

    def __init__(self, text, slugs):
        self.folders = {slug: {"SKILL.md": File(text), "more/notes.md": File(text)} for slug in slugs}

    def skills(self, held, scratch):
        return iter(self.folders.items())


# Forks once for each change to the disk, and kills the child just before it.
KILLER = """
import itertools, os, signal, sys, django
django.setup()
from pathlib import Path
from skills.delivery.export import disk, run
from tests.skills.delivery.test_export import Fixed
if sys.argv[2] != "exchange":
    disk._exchange = lambda *_: False
for step in itertools.count(1):
    folder = Path(sys.argv[1], str(step))
    run.export_skills(Fixed(b"old", "ab"), folder)
    if not os.fork():
        changes = itertools.count(1)
        def watch(event, _):
            if event in ("os.rename", "os.rmdir", "os.mkdir", "ctypes.dlopen") and next(changes) == step:
                os.kill(os.getpid(), signal.SIGKILL)
        sys.addaudithook(watch)
        run.export_skills(Fixed(b"new", "bc"), folder)
        os._exit(0)
    if (status := os.wait()[1]) != signal.SIGKILL:
        sys.exit(status and 1)
"""


@pytest.mark.parametrize("way", ["exchange", "two renames"])
def test_a_kill_at_any_step_leaves_whole_skills_and_the_next_export_recovers(tmp_path, way):
    environment = {**os.environ, "DJANGO_SETTINGS_MODULE": "config.settings"}
    subprocess.run([sys.executable, "-c", KILLER, tmp_path, way], cwd=ROOT, env=environment, check=True)

    folders = list(tmp_path.iterdir())
    assert len(folders) > 10
    for folder in folders:
        for skill in folder.glob("[abc]"):
            assert (skill / "SKILL.md").read_bytes() == (skill / "more" / "notes.md").read_bytes()
        assert run.export_skills(Fixed(b"newest", "bd"), folder).refused == {}
        assert {path.split("/")[0] for path in tree(folder)} == {"b", "d"}
        assert (folder / "b" / "SKILL.md").read_bytes() == b"newest"


def test_exports_from_a_server_take_turns_and_make_no_database(live_server, project, folder, tmp_path):
    genes = [make_gene(project, f"skill-{number}", files={"run": File(b"ls", EXECUTABLE)}) for number in range(20)]
    environment = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
    environment |= {"SKILLGENE_TOKEN": make_token(project, "agent"), "SKILLGENE_DATA_DIR": str(tmp_path / "data")}
    command = [*MANAGE, "export_skills", folder, "--url", live_server.url + "/"]

    def start():
        return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)

    outputs = sorted(process.communicate()[0].splitlines()[-1] for process in [start(), start()])
    assert outputs == [
        f"{folder}: 0 added, 0 updated, 0 removed, 20 unchanged.",
        f"{folder}: 20 added, 0 updated, 0 removed, 0 unchanged.",
    ]
    make_live(revise(genes[0], "Newer."))
    switch_off(genes[1])
    assert "1 updated, 1 removed, 18 unchanged" in start().communicate()[0]

    export(tmp_path / "local")
    assert tree(folder) == tree(tmp_path / "local")
    assert list(tmp_path.rglob("*.sqlite3*")) == []


def test_a_wrong_token_project_or_address_is_named(live_server, project, folder, monkeypatch):
    token = make_token(project, "agent")
    for secret, arguments, cause in [
        ("", [live_server.url], "set SKILLGENE_TOKEN"),
        ("sg_wrong", [live_server.url], "401. SKILLGENE_TOKEN is unknown"),
        (token, [live_server.url, "--project", "other"], "belongs to 'default'"),
        (token, [f"{live_server.url}/p/default"], "without a page's path"),
        (token, ["no-scheme"], "starting with https://"),
    ]:
        monkeypatch.setenv("SKILLGENE_TOKEN", secret)
        with pytest.raises(CommandError, match=cause):
            export(folder, "--url", *arguments)
    assert not folder.exists()


def zipped(*names):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive, warnings.catch_warnings(action="ignore"):
        archive.writestr("kept/SKILL.md", "changed")
        for name in names:
            archive.writestr(name, "payload")
    return buffer.getvalue()


BAD_BUNDLES = {
    "a page": b"<html>Sign in</html>",
    "nothing": b"",
    "cut short": zipped()[:-30],
    "corrupt": zipped().replace(b"changed", b"chAnged"),
    "a parent as a skill": zipped("../SKILL.md"),
    "an escaping path": zipped("kept/../../x"),
    "a rooted path": zipped("/SKILL.md"),
    "a backslash": zipped("..\\x/SKILL.md"),
    "git's folder": zipped(".git/SKILL.md"),
    "the record's name": zipped(f"{RECORD}/SKILL.md"),
    "a loose file": zipped("README"),
    "no SKILL.md": zipped("other/notes.md"),
    "a path twice": zipped("kept/SKILL.md"),
    "too large": b"".join(bundle_chunks([("kept", {"SKILL.md": File(bytes(3 * 1024 * 1024))})])),
    "a file under a link": b"".join(
        bundle_chunks([("kept", {"SKILL.md": File(b"x"), "out": link("../.."), "out/x": File(b"x")})])
    ),
}


@pytest.fixture(scope="module")
def stand_in():
    """A server whose bundle is whatever the test puts in `stand_in.bundle`."""
    projects = json.dumps({"items": [{"project_uuid": str(uuid.uuid4()), "slug": "default"}]}).encode()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(projects if self.path == "/projects" else server.bundle)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("fault", BAD_BUNDLES)
def test_a_bad_bundle_changes_nothing(stand_in, folder, tmp_path, monkeypatch, fault):
    monkeypatch.setenv("SKILLGENE_TOKEN", "sg_any")
    url = f"http://127.0.0.1:{stand_in.server_port}"
    stand_in.bundle = b"".join(bundle_chunks(Fixed(b"good", ["kept", "second"]).folders.items()))
    export(folder, "--url", url)
    before = tree(tmp_path)

    stand_in.bundle = BAD_BUNDLES[fault]
    with pytest.raises(CommandError, match="bad bundle"):
        export(folder, "--url", url)

    assert tree(tmp_path) == before
