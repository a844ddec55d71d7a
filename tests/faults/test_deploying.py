"""Runs the text of docs/deploying.md."""

import os
import re
import shlex
import ssl
import subprocess
from contextlib import ExitStack

import pytest

from tests.faults.programs import free_port, need, nginx, run
from tests.faults.site import scan
from tests.faults.workload import SELECTIONS, SKILLS, Reviewer
from tests.server import MANAGE, PATIENCE, ROOT, wait_until


def documented(opening, replacements):
    """The first code block that starts with `opening`, with this machine's addresses and paths."""
    text = re.search(f"```{opening}.*?```", (ROOT / "docs/deploying.md").read_text(), re.S)[0]
    for old, new in replacements.items():
        assert old in text
        text = text.replace(old, str(new))
    return text.partition("\n")[2].removesuffix("```")


def proxy(stack, folder, port, one, other):
    """Starts nginx, and returns the TLS settings that trust it alone."""
    certificate = folder / "fullchain.pem"
    key = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", folder / "key.pem")
    names = ("-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1")
    run(need("openssl"), "req", "-x509", *key, *names, "-out", certificate)
    replacements = {
        "127.0.0.1:8000": one.url.removeprefix("http://"),
        "10.0.0.2:8000": other.url.removeprefix("http://"),
        "listen 80": f"listen 127.0.0.1:{free_port()}",
        "listen 443": f"listen 127.0.0.1:{port}",
        "skills.example.com": "127.0.0.1",
        "/etc/ssl/skillgene": folder,
    }
    stack.enter_context(nginx(folder, documented("nginx", replacements), port))
    return ssl.create_default_context(cafile=certificate)


@pytest.mark.own_database
def test_two_servers_behind_nginx(new_site, clean, remote, tmp_path):
    need("nginx")
    port = free_port()
    url = f"https://127.0.0.1:{port}"
    shared = {"URL": url, "SECRET_KEY": os.urandom(32).hex()}
    one = new_site("empty", "postgresql", **shared).launch()
    other = new_site("empty", database=one.database, **shared).launch()
    assert "no issues" in one.run("check", "--deploy", "--fail-level", "WARNING")
    with ExitStack() as stack:
        tls = proxy(stack, tmp_path, port, one.wait(), other.wait())
        http, browser = (stack.enter_context(one.client(url, verify=tls)) for _ in range(2))
        direct = [stack.enter_context(s.client(headers={"X-Forwarded-Proto": "https"})) for s in (one, other)]
        one.sign_in(browser)
        assert all(cookie.secure for cookie in browser.cookies.jar)
        assert "Strict-Transport-Security" in browser.get("/static/app.css").raise_for_status().headers

        sync_everywhere_at_once(one, other, browser, remote)
        assert one.state() == clean.synced

        reviewer = Reviewer(one, http)
        for step in range(SKILLS):
            read_after_write(one, reviewer, writer=direct[step % 2], reader=direct[1 - step % 2])

        with reviewer.working():
            reviewer.reach(SELECTIONS // 2, then=SELECTIONS - 5)
            one.kill()
        assert [browser.get("/p/default/review/").status_code for _ in range(4)] == [200] * 4
    other.check(clean.selected)


def sync_everywhere_at_once(one, other, browser, remote):
    syncs = [subprocess.Popen([*MANAGE, "sync_skills", remote.address], env=site.env) for site in (one, other)]
    wait_until(lambda: one.count("skills_repository"), "the connection")
    scan(one, browser)
    assert [sync.wait(PATIENCE) for sync in syncs] == [0, 0]
    wait_until(lambda: one.count("skills_repository WHERE scan_state = 'idle' AND last_error = ''"), "the scan")
    assert sum((site.data / "git").exists() for site in (one, other)) == 1, "Only one of them had to fetch."


def read_after_write(site, reviewer, writer, reader):
    project, gene, _ = reviewer.choice(reviewer.done)

    def live():
        return {skill["content_hash"] for skill in reader.get(f"/projects/{project}/context").json()["skills"]}

    before = live()
    reviewer.attempt(writer).raise_for_status()
    [(selected,)] = site.query(
        f"SELECT snapshot_id FROM skills_skill JOIN genes_gene ON skill_id = id AND gene_id = '{gene}'"
    )
    assert live() - before == {selected}


@pytest.mark.own_database
def test_the_service_and_the_crontab(new_site, tmp_path):
    site = new_site("synced", "sqlite")
    settings, wrapper, installed = tmp_path / "env", tmp_path / "skillgene", "/opt/skillgene/bin/skillgene"
    settings.write_text(documented("env", {"/var/lib/skillgene": site.data}))
    wrapper.write_text(documented("sh\n#!", {"/etc/skillgene.env": settings, installed: shlex.join(MANAGE)}))
    wrapper.chmod(0o755)

    crontab = documented("crontab", {"/usr/local/bin/skillgene": wrapper, "/var/lib/skillgene": site.data})
    for line in crontab.splitlines():
        assert run("sh", "-c", line.split(maxsplit=6)[6], env={"PATH": "/usr/bin:/bin"}) == ""
    assert (site.data / "backup.sqlite3").exists()

    unit = tmp_path / "skillgene.service"
    unit.write_text(documented("systemd", {installed: wrapper}))
    done = subprocess.run([need("systemd-analyze"), "verify", unit], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert unit.name not in done.stderr


@pytest.mark.own_database
def test_the_backup_of_postgresql_restores(new_site, clean, postgres, tmp_path):
    site, restored = new_site("selected", "postgresql"), new_site("empty", database=postgres.new_database())
    (settings := tmp_path / "env").write_text(f"DATABASE_URL={site.database}")
    line = documented("crontab\n30", {"/etc/skillgene.env": settings, "/var/lib/skillgene": tmp_path})
    run("/bin/sh", "-c", line.split(maxsplit=6)[6], env={"PATH": os.path.dirname(need("pg_dump"))})
    run(need("pg_restore"), "--dbname", restored.database, tmp_path / "backup.dump")
    restored.check(clean.selected)
