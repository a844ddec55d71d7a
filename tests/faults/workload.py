"""The work that every run does, with faults or without: a sync, a series of selections, and an import.

SKILLGENE_FAULTS=full makes it larger and raises the number of kills to 100.
"""

import json
import os
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx

from tests.gitrepo import FIRST_DATE, GitRepo, skill_md
from tests.server import wait_until

FULL = os.environ.get("SKILLGENE_FAULTS") == "full"
SKILLS, COMMITS, SELECTIONS, ROWS = (12, 45, 180, 1100) if FULL else (12, 45, 60, 600)


def make_history(path, skills=SKILLS, commits=COMMITS, name="skill"):
    """A repository in which every commit changes every skill."""
    repo, words, stream = GitRepo(path, "--bare"), random.Random(0), []
    for commit in range(commits):
        stream.append(f"commit refs/heads/main\ncommitter Ada <ada@example.com> {FIRST_DATE + commit} +0000\n")
        stream.append(_data(f"Commit {commit}"))
        for skill in range(skills):
            text = skill_md(f"{name}-{skill}", words.randbytes(500).hex(" ", 4) + "\n")
            stream.append(f"M 100644 inline skills/{name}-{skill}/SKILL.md\n{_data(text)}")
    repo.git("fast-import", "--quiet", input="".join(stream).encode())
    return repo


def _data(text):
    return f"data {len(text)}\n{text}\n"


def make_rows(path, count=ROWS):
    rows = [{"slug": f"old-{number}", "content": skill_md(f"old-{number}")} for number in range(count)]
    path.write_text(json.dumps(rows))
    return path


class Reviewer:
    """Makes the workload's selections in order. It repeats one until it is acknowledged, and never after that."""

    def __init__(self, site, http):
        self.http, self.done, self.allowed = http, 0, SELECTIONS
        rows = site.query(
            "SELECT r.skill_slug, version, project_uuid, r.gene_id, revision_id FROM genes_generevision r "
            "JOIN genes_gene USING (gene_id) WHERE r.skill_slug LIKE 'skill-%'"
        )
        self.ids = {row[:2]: row[2:] for row in rows}

    def choice(self, step):
        return self.ids[f"skill-{step % SKILLS}", 1 + step // SKILLS]

    def attempt(self, http=None):
        """Tries the next selection once, and returns the response."""
        project, gene, revision = self.choice(self.done)
        body = {"selected_revision_id": revision, "reason": f"Step {self.done}"}
        response = (http or self.http).post(f"/projects/{project}/genes/{gene}/select", json=body)
        self.done += response.is_success
        return response

    def _succeeds(self):
        try:
            response = self.attempt()
        except httpx.TransportError:
            return False
        assert response.status_code in (200, 201, 502, 503), response.text
        return response.is_success

    def finish(self):
        while self.done < SELECTIONS:
            wait_until(lambda: self.done < self.allowed, "the test to go on")
            wait_until(self._succeeds, "a selection to be acknowledged")

    @contextmanager
    def working(self):
        """Selects in the background, as far as `reach` allows, and finishes at the end."""
        self.allowed = self.done
        with ThreadPoolExecutor(1) as pool:
            self._work = pool.submit(self.finish)
            try:
                yield self
            finally:
                self.allowed = SELECTIONS
            self._work.result()

    def reach(self, step, then):
        """Returns at `step`, while the reviewer goes on towards `then`."""
        self.allowed = then
        wait_until(lambda: self.done >= step or (self._work.done() and self._work.result()), f"step {step}")
