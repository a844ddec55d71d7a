import sqlite3
from contextlib import closing
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone

from genes.actions.tokens import revoke_token
from genes.models import Event
from skills.access import OPERATOR, user_actor
from skills.errors import Forbidden, Invalid
from skills.models import Project, Token
from skills.tokens import Unauthorized, authenticate
from tests.api_client import make_token
from tests.factories import make_member


def test_the_command_prints_a_token_that_is_stored_nowhere(db):
    call_command(
        "create_token", "ci", "--role", "editor", "--project", "new", "--days", "1", stdout=(out := StringIO())
    )
    (secret,) = out.getvalue().splitlines()

    actor = authenticate(f"bearer {secret}").actor

    assert (actor.name, actor.role, actor.project_id) == ("ci", "editor", Project.objects.get(slug="new").pk)
    assert Token.objects.get().expires_at > timezone.now()
    assert secret[8:] not in str([*Token.objects.values(), *Event.objects.values()])


def test_a_refused_command_makes_no_project(db):
    with pytest.raises(CommandError, match="name: must not be blank"):
        call_command("create_token", " ", "--role", "editor", "--project", "new")

    assert not Project.objects.exists()


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer sg_wrong", "Basic {}", "{}", "Bearer {}x", "Bearer é\0"])
def test_anything_but_the_token_is_refused(project, header):
    with pytest.raises(Unauthorized):
        authenticate(header.format(make_token(project, "owner")))


def test_expiry_and_revocation_hold_from_the_next_request(project):
    header = f"Bearer {make_token(project, 'agent', expires_at=timezone.now() + timedelta(hours=1))}"
    assert authenticate(header)

    Token.objects.update(expires_at=timezone.now())
    with pytest.raises(Unauthorized, match="expired"):
        authenticate(header)
    Token.objects.update(expires_at=None)
    revoke_token(token=Token.objects.get(), actor=OPERATOR)
    with pytest.raises(Unauthorized, match="revoked"):
        authenticate(header)


def test_only_an_owner_makes_or_revokes_one(project):
    reviewer = user_actor(make_member(project, "reviewer"), "reviewer", project.pk)
    make_token(project, "agent")

    with pytest.raises(Forbidden):
        make_token(project, "agent", actor=reviewer)
    with pytest.raises(Forbidden):
        revoke_token(token=Token.objects.get(), actor=reviewer)
    with pytest.raises(Invalid, match="expires_at"):
        make_token(project, "agent", expires_at=timezone.now())
    assert Token.objects.get().revoked_at is None


def test_use_is_noted_once_a_minute(gene, django_assert_num_queries):
    header = f"Bearer {make_token(gene.project, 'agent')}"
    authenticate(header)
    first = Token.objects.get().last_used_at
    with django_assert_num_queries(1):
        assert authenticate(header).decisions == 1

    Token.objects.update(last_used_at=first - timedelta(minutes=2))
    authenticate(header)

    assert Token.objects.get().last_used_at > first


@pytest.mark.skipif(connection.vendor != "sqlite", reason="Only SQLite has one write lock.")
@pytest.mark.django_db(transaction=True)
def test_a_read_does_not_wait_for_a_writer(project):
    header = f"Bearer {make_token(project, 'agent')}"

    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as writer:
        writer.execute("BEGIN IMMEDIATE")
        assert authenticate(header)

    assert Token.objects.get().last_used_at is None
    assert connection.connection.execute("PRAGMA busy_timeout").fetchone() == (30_000,)
