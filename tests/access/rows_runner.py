from tests.access.table import SKILL, form, page, route


def run(world):
    side = {"revision_id": world.gene.live_revision_id, "version": 2}
    request = {"sides": {"candidate": side, "no_skill": {}}, "source": side, "tasks": [], "threshold": 1, "model": "m"}
    fields = {"kind": "evaluate", "title": "Evaluation of v2", "request": request, "status": "stopped"}
    return {"run_id": world.project.runs.create(gene=world.gene, **fields).pk}


ROWS = [
    page("GET", SKILL + "/cases/", "viewer"),
    page("POST", SKILL + "/cases/", "editor"),
    page("GET", SKILL + "/cases/{run_id}/", "viewer", given=run),
    *form(SKILL + "/import/", "editor"),
    # The token implies the project. Naming it as the suite makes the table expect an outsider's 404.
    route("POST", "/evaluations/import?skill={slug}&revision=1&suite={project}", "editor"),
]
