from genes.actions.fork import fork
from skills.access import OPERATOR
from tests.access.table import PROJECT, SKILL, G, form, route
from tests.factories import revise


def sibling(world):
    """v4, beside v3."""
    return {"sibling_id": revise(world.gene, files={"more.md": "More."}).pk}


def child(world):
    first = world.gene.revisions.get(version=1)
    return {
        "fork": fork(revision=first, reader=OPERATOR, project=world.project, actor=OPERATOR, name="fork").skill_slug
    }


MERGE = {"revision_ids": ["{revision_id}", "{sibling_id}"], "mutation_reason": "Because"}

ROWS = [
    route("POST", G + "/merge", "editor", MERGE, sibling),
    route("POST", G + "/forks", "editor", {"revision_id": "{revision_id}", "name": "fork"}),
    route("GET", G + "/forks", "viewer"),
    *form(SKILL + "/merge/3/4/", "editor", sibling),
    *form(PROJECT + "/skills/{fork}/merge/1/parent/2/", "editor", child),
    # A viewer gets in too, if they are an editor of some other project.
    *form(SKILL + "/revisions/2/fork/", "editor"),
]
