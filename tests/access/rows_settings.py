from genes.actions.tokens import create_token
from skills.access import OPERATOR
from tests.access.table import PROJECT, form, page
from tests.factories import make_member

SETTINGS = PROJECT + "/settings/"


def member(world):
    return {"username": make_member(world.project, "viewer", "leaver").username}


def token(world):
    return {"number": create_token(project=world.project, name="old", role="agent", actor=OPERATOR)[0].pk}


def webhook(world):
    return {"number": world.project.webhooks.create(url="http://127.0.0.1/unused", secret="unused").pk}


ROWS = [
    *(row for part in ("", "members/", "tokens/", "webhooks/") for row in form(SETTINGS + part, "owner")),
    page("POST", SETTINGS + "members/remove/", "owner", {"username": "{username}"}, member),
    *form(SETTINGS + "tokens/{number}/revoke/", "owner", token),
    *form(SETTINGS + "webhooks/{number}/remove/", "owner", webhook),
]
