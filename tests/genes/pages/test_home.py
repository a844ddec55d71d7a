import pytest

from genes.actions.projects import ensure_project
from skills.models import Member, Project
from tests.factories import make_gene, make_member, revise


def test_a_visitor_is_asked_to_sign_in(client, db):
    assert client.get("/").url == "/accounts/login/?next=/"


def test_a_member_of_one_project_goes_straight_to_it(client_as):
    ensure_project(slug="other")

    assert client_as("viewer").get("/").url == "/p/default/"


def test_the_list_shows_only_what_the_member_may_open(client, project, gene):
    revise(gene, "New text.")
    make_gene(project, "second")
    user = make_member(project, "viewer")
    for slug, role in [("docs", "editor"), ("robots", "agent")]:
        Member.objects.create(project=ensure_project(slug=slug), user=user, role=role)
    ensure_project(slug="secret")
    client.force_login(user)

    shown = client.get("/").context["projects"]

    assert [(each.slug, each.skill_count, each.waiting) for each in shown] == [("default", 2, 1), ("docs", 0, 0)]


@pytest.mark.parametrize("path", ["/projects/", "/projects/new/", "/projects/sample/"])
def test_only_an_administrator_makes_projects(client_as, path, tmp_path):
    assert client_as("owner").post(path, {"name": "Mine", "source": tmp_path}).status_code == 403
    assert Project.objects.count() == 1


def test_a_new_project_takes_its_slug_from_its_name_and_never_an_existing_one(admin_client):
    assert admin_client.post("/projects/new/", {"name": "客服 Team"}).status_code == 302

    assert "already a project" in admin_client.post("/projects/new/", {"name": "客服 team"}).text
    assert "no letters or digits" in admin_client.post("/projects/new/", {"name": "!!"}).text
    assert list(Project.objects.values_list("slug", "name")) == [("客服-team", "客服 Team")]


def test_a_repository_that_cannot_be_read_leaves_no_project(admin_client, tmp_path):
    response = admin_client.post("/projects/", {"source": tmp_path / "missing"})

    assert response.status_code == 422
    assert response.context["form"].non_field_errors()
    assert not Project.objects.exists()


def test_after_the_sample_an_administrator_is_still_led_to_connect(admin_client):
    assert admin_client.post("/projects/sample/").url == "/p/sample/"

    assert "Connect your repository" in admin_client.get("/").text
