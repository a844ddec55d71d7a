from tests.access.table import PROJECT, SKILL, form, page


def run(world):
    fields = {"kind": "evolve", "title": "Read tides", "request": {"goal": "Read tides"}, "status": "stopped"}
    return {"run_id": world.project.runs.create(**fields, message="Stopped before it began.").pk}


ROWS = [
    page("GET", PROJECT + "/evolver/", "viewer"),
    page("GET", PROJECT + "/evolver/{run_id}/", "viewer", given=run),
    *form(PROJECT + "/evolver/new/", "editor"),
    *form(SKILL + "/evolve/", "editor"),
    page("POST", PROJECT + "/runs/{run_id}/stop/", "editor", given=run),
    page("POST", PROJECT + "/runs/{run_id}/resume/", "editor", given=run),
]
