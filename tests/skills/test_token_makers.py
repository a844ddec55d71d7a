import pytest

from genes.actions.members import add_member, remove_member
from genes.actions.tokens import create_token
from skills.access import OPERATOR, user_actor
from skills.tokens import Unauthorized, authenticate
from tests.factories import make_member


@pytest.fixture
def maker(project):
    return make_member(project, "owner")


@pytest.fixture
def working(project, maker):
    """Lists the roles of the maker's tokens that are still accepted."""
    actor = user_actor(maker, "owner", project.pk)
    roles = ("agent", "viewer", "reviewer")
    secrets = [create_token(project=project, name=role, role=role, actor=actor)[1] for role in roles]

    def accepted():
        found = []
        for secret in secrets:
            try:
                found.append(authenticate(f"Bearer {secret}").actor.role)
            except Unauthorized:
                continue
        return found

    return accepted


def test_a_token_has_no_more_rights_than_its_maker_has_now(project, maker, working):
    assert working() == ["agent", "viewer", "reviewer"]
    add_member(project=project, username=maker.username, role="editor", actor=OPERATOR)
    assert working() == ["agent", "viewer"]
    remove_member(project=project, username=maker.username, actor=OPERATOR)
    assert working() == ["agent"]
    maker.is_superuser = True
    maker.save()
    assert working() == ["agent", "viewer", "reviewer"]


def test_a_deactivated_user_keeps_only_the_agents_running(maker, working):
    maker.is_active = False
    maker.save()
    assert working() == ["agent"]


def test_the_tokens_page_marks_those_that_are_refused(project, maker, working, admin_client):
    add_member(project=project, username=maker.username, role="viewer", actor=OPERATOR)
    assert admin_client.get("/p/default/settings/tokens/").text.count("its maker has lost this role") == 1
