"""Calling the API in tests."""

from django.test import Client

from genes.actions.tokens import create_token
from skills.access import OPERATOR


def make_token(project, role, name=None, actor=OPERATOR, **options):
    """The secret of a new token."""
    return create_token(project=project, name=name or f"{role}-token", role=role, actor=actor, **options)[1]


class Api(Client):
    """A client with a new token. It posts JSON, and puts the project's address before a relative path."""

    def __init__(self, project, role="owner", **options):
        self.secret, self.root = make_token(project, role, **options), f"/projects/{project.pk}/"
        super().__init__(headers={"Authorization": f"Bearer {self.secret}"})

    def generic(self, method, path, *args, **options):
        return super().generic(method, path if path.startswith(("/", "http")) else self.root + path, *args, **options)

    def post(self, path, data=b"", content_type="application/json", **options):
        return super().post(path, data, content_type, **options)
