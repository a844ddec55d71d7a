from tests.access.table import PROJECT, form, page

REPOSITORIES = PROJECT + "/settings/repositories"


def repository(world):
    source = "https://git.invalid/team/skills"
    return {"number": world.project.repositories.create(source=source, identity=source).pk}


ROWS = [
    page("GET", REPOSITORIES + "/", "owner"),
    *form(REPOSITORIES + "/new/", "owner"),
    page("GET", REPOSITORIES + "/{number}/", "owner", given=repository),
    # The form turns this branch down, so nothing is fetched.
    page("POST", REPOSITORIES + "/{number}/", "owner", {"branch": "\0"}, repository),
    page("POST", REPOSITORIES + "/{number}/scan/", "owner", given=repository),
    page("POST", REPOSITORIES + "/{number}/disconnect/", "owner", given=repository),
]
