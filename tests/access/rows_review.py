from tests.access.table import PROJECT, form, page

ITEM, COMMIT = PROJECT + "/review/skills/{slug}/", PROJECT + "/review/commits/" + "a" * 40 + "/"

ROWS = [
    *(page("GET", f"{PROJECT}/{part}/", "viewer") for part in ("review", "activity", "activity/live")),
    *(page("GET", address, "viewer") for address in (ITEM, COMMIT)),
    *(page("POST", address, "reviewer") for address in (ITEM, COMMIT)),
    *form(ITEM + "acknowledge/", "reviewer"),
]
