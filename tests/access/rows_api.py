from tests.access.table import ANYONE, SIGNED_IN, G, P, page, route
from tests.factories import skill_md

S, R = P + "/skills/{skill_id}", G + "/revisions/{revision_id}"
WHY = {"reason": "Because"}

ROWS = [
    page("GET", "/openapi.json", ANYONE),
    page("GET", "/docs", ANYONE),
    route("GET", "/projects", SIGNED_IN),
    route("GET", P + "/skills", "agent"),
    route("POST", P + "/skills", "editor", {"content": skill_md()}),
    route("GET", S, "agent"),
    route("GET", S + "/gene", "viewer"),
    route("POST", S + "/gene", "editor"),
    *(route("POST", f"{S}/{change}", "reviewer", WHY) for change in ("enable", "disable", "archive", "restore")),
    route("GET", G, "viewer"),
    route("GET", G + "/revisions", "viewer"),
    route("POST", G + "/revisions", "editor", {"content": skill_md("New."), "mutation_reason": "Because"}),
    route("GET", R, "viewer"),
    route("GET", R + "/file?path=SKILL.md", "viewer"),
    route("POST", R + "/retire", "reviewer", WHY),
    route("POST", R + "/restore", "reviewer", WHY),
    route("GET", G + "/evaluations", "viewer"),
    route(
        "POST", G + "/evaluations", "editor", {"revision_id": "{revision_id}", "metric_name": "stability", "score": 1}
    ),
    route("GET", G + "/selection", "viewer"),
    route("GET", G + "/selections", "viewer"),
    route("POST", G + "/select", "reviewer", {"selected_revision_id": "{revision_id}", **WHY}),
    route("POST", G + "/rollback", "reviewer", {"expected_selection_id": "{selection_id}", **WHY}),
]
