from tests.access.table import PROJECT, SKILL, form, page

READ = ["", "evolution/", "diff/1/2/?old=SKILL.md&new=SKILL.md"]
OF_A_REVISION = ["files/SKILL.md", "download/SKILL.md", "blame/SKILL.md", "zip/", "patch/"]
DECIDE = ["select/3", "rollback", "enable", "disable", "archive", "restore", "details"]

ROWS = [
    page("GET", PROJECT + "/", "viewer"),
    *form(PROJECT + "/new/", "editor"),
    *form(SKILL + "/edit/", "editor"),
    *(page("GET", f"{SKILL}/{part}", "viewer") for part in READ),
    *(page("GET", f"{SKILL}/revisions/2/{part}", "viewer") for part in OF_A_REVISION),
    *(row for part in DECIDE for row in form(f"{SKILL}/{part}/", "reviewer")),
    *form(SKILL + "/revisions/3/retire/", "reviewer"),
    *form(SKILL + "/revisions/3/restore/", "reviewer"),
]
