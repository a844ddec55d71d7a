"""The rows of the access table. Each feature lists its routes and pages as `ROWS` in a rows_*.py of its own.

An address may name {project}, {project_uuid}, {slug}, {skill_id}, {gene_id}, {revision_id} and {selection_id}:
a skill with v1 and then v2 selected, and v3, which is {revision_id}, waiting. `given` makes anything else:
it takes that `World` and returns more names.
"""

from collections.abc import Callable
from typing import NamedTuple

from genes.models import Gene
from skills.models import Project

P = "/projects/{project_uuid}"
G = P + "/genes/{gene_id}"
PROJECT = "/p/{project}"
SKILL = PROJECT + "/skills/{slug}"

# In place of a role: no sign-in at all; any user or token, whatever its project; superusers only; none of these.
ANYONE, SIGNED_IN, SUPERUSER, NOBODY = "anyone", "signed in", "superuser", "nobody"


class World(NamedTuple):
    project: Project
    gene: Gene


class Row(NamedTuple):
    by_token: bool
    method: str
    address: str
    role: str
    body: dict | None
    given: Callable[[World], dict] | None

    def __str__(self):
        return f"{self.method} {self.address}"


def route(method, address, role, body=None, given=None):
    """Called with a token. `role` is the lowest that gets in."""
    return Row(True, method, address, role, body, given)


def page(method, address, role, body=None, given=None):
    """Opened in a session. A form may be sent empty: its complaint shows that the role got in."""
    return Row(False, method, address, role, body, given)


def form(address, role, given=None):
    """A page that takes both GET and POST from the same role."""
    return [page(method, address, role, given=given) for method in ("GET", "POST")]
