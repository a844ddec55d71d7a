import re

import pytest

from skills.models import Project

URL = "/p/default/settings/"


@pytest.fixture
def owner(client_as):
    return client_as("owner")


def test_an_option_is_saved_and_recorded(owner, project):
    owner.post(URL, {"name": project.name, "manual_edit_auto_select": "on"})
    assert Project.objects.get().manual_edit_auto_select
    assert project.events.get().reason == "Switched selecting on edit on."


def test_a_new_member_gets_a_link_and_can_be_changed_and_removed(owner, project):
    page = owner.post(f"{URL}members/", {"username": "night-shift", "role": "viewer"})
    assert "Send this link to night-shift" in page.text
    owner.post(f"{URL}members/", {"username": "night-shift", "role": "reviewer"})
    assert project.members.get(user__username="night-shift").role == "reviewer"
    owner.post(f"{URL}members/remove/", {"username": "night-shift"})
    assert project.members.count() == 1


def test_only_an_administrator_is_offered_a_new_link(owner, admin_client):
    invitation = {"username": "night-shift", "role": "viewer"}
    assert "New link" not in owner.post(f"{URL}members/", invitation).text
    assert admin_client.get(f"{URL}members/").text.count("New link") == 1
    assert "Send this link to night-shift" in admin_client.post(f"{URL}members/", invitation).text


def test_the_only_owner_cannot_step_down(owner, project):
    response = owner.post(f"{URL}members/", {"username": "owner", "role": "viewer"})
    assert (response.status_code, "only owner" in response.text, project.members.get().role) == (409, True, "owner")


def test_a_token_is_shown_once_and_works_until_it_is_revoked(owner, project):
    page = owner.post(f"{URL}tokens/", {"name": "laptop", "role": "agent", "days": 30})
    secret = re.search(r"<pre>(sg_\w+)</pre>", page.text)[1]
    headers = {"Authorization": f"Bearer {secret}"}
    assert owner.get("/projects", headers=headers).status_code == 200
    listed = owner.get(f"{URL}tokens/").text
    assert secret not in listed and "Last used" in listed

    owner.post(f"{URL}tokens/{project.tokens.get().pk}/revoke/")

    assert owner.get("/projects", headers=headers).status_code == 401


def test_a_webhooks_secret_is_shown_once_and_its_path_never(owner, project, settings):
    settings.WEBHOOK_HOSTS = ["hooks.invalid"]
    page = owner.post(f"{URL}webhooks/", {"url": "https://hooks.invalid/T0/private", "topics": ["sync.failed"]})
    webhook = project.webhooks.get()
    assert webhook.secret in page.text

    listed = owner.post(f"{URL}webhooks/{webhook.pk}/test/", follow=True).text

    assert "ping" in listed and webhook.secret not in listed and "T0/private" not in listed
    assert "hx-trigger" in listed and "may send to: hooks.invalid" in listed
    webhook.deliveries.update(outcome="HTTP 200")
    assert "hx-trigger" not in owner.get(f"{URL}webhooks/").text
    owner.post(f"{URL}webhooks/{webhook.pk}/remove/")
    assert not project.webhooks.exists()
