import pytest

from genes.actions.projects import ensure_project
from skills.models import Skill
from tests.api_client import Api
from tests.factories import make_gene, make_live, revise, skill_md


def slugs(api, query=""):
    return [item["slug"] for item in api.get(f"skills{query}").json()["items"]]


def test_a_token_lists_only_its_own_project(project):
    ensure_project(slug="other")

    assert Api(project, "agent").get("/projects").json() == {
        "items": [{"project_uuid": str(project.pk), "slug": "default", "name": "default"}],
        "next": None,
    }


def test_a_new_skill_has_a_name_but_is_not_live(api):
    response = api.post("skills", {"content": skill_md()})
    made = response.json()
    skill = api.get(f"skills/{made['skill_id']}").json()

    assert (response.status_code, made["slug"]) == (201, "tide-table")
    assert (skill["name"], skill["description"]) == ("tide-table", "Read a tide table.")
    assert (skill["live"], skill["content"], skill["content_hash"]) == (False, None, None)
    assert api.get("skills").json()["items"] == [{key: skill[key] for key in skill if key != "content"}]
    assert api.get(f"skills/{made['skill_id']}/gene").json()["waiting_revision_id"] == made["revision_id"]


def test_a_taken_name_gets_another_slug_whatever_its_case(api):
    names = ["straße", "STRASSE", "Strasse", "Éclair", "éclair"]

    made = [api.post("skills", {"content": skill_md(name=name)}).json()["slug"] for name in names]

    assert made == ["straße", "STRASSE-2", "Strasse-3", "Éclair", "éclair-2"]


def test_a_read_follows_a_selection_and_a_move_at_once(api, gene):
    address = f"skills/{gene.skill_id}"
    revision = revise(gene, "Better.")
    assert api.get(address).json()["content"] == skill_md()

    make_live(revision)
    assert api.get(address).json()["content"] == skill_md("Better.")
    Skill.objects.update(path="moved/tide-table")
    assert api.get(address).json()["path"] == "moved/tide-table"


def test_an_agent_sees_only_what_is_delivered(api, project, gene):
    hidden = [make_gene(project, "draft", live=False), make_gene(project, "off"), make_gene(project, "old")]
    api.post(f"skills/{hidden[1].skill_id}/disable", {"reason": "Broken"})
    api.post(f"skills/{hidden[2].skill_id}/archive", {"reason": "Unused"})
    agent = Api(project, "agent")

    assert (slugs(agent), slugs(agent, "?archived=true")) == (["tide-table"], [])
    assert [agent.get(f"skills/{each.skill_id}").status_code for each in [gene, *hidden]] == [200, 404, 404, 404]
    assert (slugs(api), slugs(api, "?archived=true")) == (["off", "draft", "tide-table"], ["old"])
    assert slugs(api, "?slug=draft") == ["draft"]


@pytest.mark.parametrize(
    ("do", "undo", "field"), [("disable", "enable", "enabled"), ("archive", "restore", "archived")]
)
def test_a_switch_is_recorded_and_can_be_undone(api, refused, gene, do, undo, field):
    address = f"skills/{gene.skill_id}"
    before = api.get(address).json()
    refused(f"{address}/{do}", {"reason": " "}, 422, "reason", "blank")

    assert api.post(f"{address}/{do}", {"reason": "Why"}).json()[field] is not before[field]
    assert api.post(f"{address}/{undo}", {"reason": "Why not"}).json() == before
    assert gene.events.filter(actor="reviewer-token").count() == 2


def test_posting_makes_a_missing_gene_once(api, project):
    address = f"skills/{Skill.objects.create(project=project, slug='old', content=skill_md()).pk}/gene"
    assert api.get(address).status_code == 404
    assert Api(project, "editor").post(address).status_code == 403

    first, second = api.post(address), api.post(address)

    assert (first.status_code, second.status_code, first.json()) == (201, 200, second.json())
    assert api.get(f"genes/{first.json()['gene_id']}/selection").json()["policy"] == "migration"


def test_pages_neither_repeat_nor_skip_when_rows_tie_or_arrive(api, project):
    made = [make_gene(project, f"skill-{number}").skill_slug for number in range(5)]
    Skill.objects.update(created_at=project.created_at)
    seen, address = [], "skills?limit=2"

    while address:
        page = api.get(address).json()
        seen, address = [*seen, *(item["slug"] for item in page["items"])], page["next"]
        make_gene(project, "latecomer")

    assert seen == made[::-1]


@pytest.mark.parametrize("query", ["limit=0", "limit=1001", "limit=many", "after=nothing"])
def test_bad_paging_names_its_parameter(api, query):
    response = api.get(f"skills?{query}")

    assert response.status_code == 422
    assert response.json()["detail"].startswith(f"{query.partition('=')[0]}: ")


def test_reading_a_skill_takes_two_queries(api, gene, django_assert_max_num_queries):
    api.get("/projects")
    with django_assert_max_num_queries(2):
        assert api.get(f"skills/{gene.skill_id}").status_code == 200
