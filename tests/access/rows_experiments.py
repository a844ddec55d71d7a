from tests.access.table import SKILL, G, P, form, page, route
from tests.experimenting import start

ONE = "/experiments/{experiment_id}"
ARMS = [{"revision_id": "{live_id}", "weight": 1}, {"revision_id": "{revision_id}", "weight": 1}]


def live(world):
    return {"live_id": world.gene.live_revision_id, "content_hash": world.gene.live_revision.content_hash}


def running(world):
    return {"experiment_id": start(world.gene.live_revision, world.gene.waiting_revision).pk}


ROWS = [
    route("GET", G + "/experiments", "viewer"),
    route("POST", G + "/experiments", "reviewer", {"name": "Trial", "reason": "Why", "arms": ARMS}, live),
    route("GET", G + ONE, "viewer", given=running),
    route("POST", G + ONE + "/stop", "reviewer", {"reason": "Enough"}, running),
    route(
        "POST",
        P + "/outcomes",
        "agent",
        {"outcomes": [{"skill_id": "{skill_id}", "content_hash": "{content_hash}", "success": True}]},
        live,
    ),
    page("GET", SKILL + "/experiments/", "viewer"),
    *form(SKILL + "/experiments/new/", "reviewer"),
    page("GET", SKILL + ONE + "/", "viewer", given=running),
    *form(SKILL + ONE + "/stop/", "reviewer", running),
]
