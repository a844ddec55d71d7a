import pytest

from genes.actions.members import add_member, remove_member
from genes.actions.projects import ensure_project
from skills.access import OPERATOR, user_actor
from skills.errors import Conflict, Forbidden, Invalid
from tests.factories import make_member


@pytest.fixture
def owner(project):
    return user_actor(make_member(project, "owner"), "owner", project.pk)


def roles(project):
    return dict(project.members.values_list("user__username", "role"))


def test_an_owner_gets_a_link_for_a_new_account_only(project, owner):
    make_member(ensure_project(slug="other"), "owner", "ana")

    assert add_member(project=project, username="bo", role="editor", actor=owner).path
    assert add_member(project=project, username="Ana", role="viewer", actor=owner).path is None

    assert roles(project) == {"owner": "owner", "bo": "editor", "ana": "viewer"}
    assert project.events.count() == 2


def test_only_an_owner_manages_members(project):
    reviewer = user_actor(make_member(project, "reviewer"), "reviewer", project.pk)

    with pytest.raises(Forbidden):
        add_member(project=project, username="reviewer", role="owner", actor=reviewer)
    with pytest.raises(Forbidden):
        remove_member(project=project, username="reviewer", actor=reviewer)

    assert roles(project) == {"reviewer": "reviewer"}


def test_the_last_owner_cannot_leave_until_there_is_another(project, owner):
    with pytest.raises(Conflict):
        remove_member(project=project, username="owner", actor=owner)
    with pytest.raises(Conflict):
        add_member(project=project, username="owner", role="viewer", actor=owner)

    add_member(project=project, username="bo", role="owner", actor=owner)
    remove_member(project=project, username="owner", actor=owner)

    assert roles(project) == {"bo": "owner"}


@pytest.mark.parametrize(("name", "role"), [("", "viewer"), ("a\0", "viewer"), ("a" * 151, "viewer"), ("bo", "chief")])
def test_a_bad_name_or_role_is_refused(project, name, role):
    with pytest.raises(Invalid):
        add_member(project=project, username=name, role=role, actor=OPERATOR)

    assert roles(project) == {}


def test_a_project_is_not_made_again_in_another_letter_case(project):
    with pytest.raises(Conflict, match="already a project 'default'"):
        ensure_project(slug="Default")
    assert ensure_project(slug="default") == project
