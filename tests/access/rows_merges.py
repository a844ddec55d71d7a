from tests.access.table import G, route
from tests.factories import revise


def sibling(world):
    """v4, beside v3."""
    return {"sibling_id": revise(world.gene, files={"more.md": "More."}).pk}


MERGE = {"revision_ids": ["{revision_id}", "{sibling_id}"], "mutation_reason": "Because"}

ROWS = [
    route("POST", G + "/merge", "editor", MERGE, sibling),
    route("POST", G + "/forks", "editor", {"revision_id": "{revision_id}", "name": "fork"}),
    route("GET", G + "/forks", "viewer"),
]
