from tests.access.table import SKILL, G, form, page, route
from tests.evidence import score


def evaluation(world):
    return {"evaluation_id": score(world.gene.live_revision, 90).pk}


RESULT = {"revision_id": "{revision_id}", "metric_name": "task_success_rate", "score": 0.5}

ROWS = [
    *(route("GET", f"{G}/{part}", "viewer") for part in ("recommendation", "policy")),
    route("POST", G + "/policy", "reviewer", {"policy": "latest_passed", "reason": "Why not"}),
    route("POST", G + "/evaluations/batch", "editor", {"evaluations": [RESULT]}),
    route("POST", G + "/evaluations/{evaluation_id}/withdraw", "reviewer", {"reason": "Wrong"}, evaluation),
    *(page("GET", f"{SKILL}/{part}/", "viewer") for part in ("results", "recommendation", "policy")),
    page("POST", SKILL + "/policy/", "reviewer"),
    *form(SKILL + "/results/new/", "editor"),
    *form(SKILL + "/results/{evaluation_id}/withdraw/", "reviewer", evaluation),
    *form(SKILL + "/accept/3/", "reviewer"),
]
