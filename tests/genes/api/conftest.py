import pytest
from django.apps import apps

from tests.api_client import Api


@pytest.fixture
def api(project):
    return Api(project, "reviewer")


@pytest.fixture
def refused(api):
    """`refused(path, body, status, *words)` posts, and checks the refusal and that nothing was stored."""

    def counts():
        return [model.objects.count() for app in ("skills", "genes") for model in apps.get_app_config(app).get_models()]

    def check(path, body, status, *words):
        before = counts()
        response = api.post(path, body)
        assert response.status_code == status, response.content
        for word in words:
            assert word in response.json()["detail"]
        assert counts() == before

    return check
