from datetime import timedelta
from io import StringIO
from urllib.parse import urlsplit

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.db.models import F
from django.test import Client
from django.utils import timezone

from config.accounts import links, throttle
from skills.models import Member, Project, SignInAttempt
from tests.factories import PASSWORD, make_member

# Only ever the text of a request's REMOTE_ADDR or header: nothing connects to these.
HERE, ELSEWHERE = "192.0.2.1", "192.0.2.2"
NEW_PASSWORD = "tide tables at dawn"


@pytest.fixture
def ana(project):
    return make_member(project, "viewer", "ana")


def sign_in(password, *, name="ana", client=None, path="/accounts/login/", address=HERE, **headers):
    data = {"username": name, "password": password}
    return (client or Client()).post(path, data, REMOTE_ADDR=address, **headers).status_code


def guess(times=throttle.TRIES, **options):
    assert {sign_in("wrong", **options) for _ in range(times)} == {200}


def create_user(*arguments):
    output = StringIO()
    call_command("create_user", *arguments, stdout=output, stderr=StringIO())
    return urlsplit(output.getvalue().strip()).path


def set_password(client, link):
    form = client.get(link).get("Location", link)
    return client.post(form, {"new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD}).status_code


def claim(link, name, password=PASSWORD, client=None):
    return (client or Client()).post(link, {"username": name, "password1": password, "password2": password}).status_code


def test_guessing_is_stopped_even_when_the_next_guess_is_right(ana):
    guess()

    assert sign_in(PASSWORD) == 429


def test_the_admin_is_no_way_around_the_limit(client, db):
    User.objects.create_superuser("root", password=PASSWORD)
    guess(name="root")

    sign_in(PASSWORD, name="root", client=client, path="/admin/login/")

    assert client.get("/admin/").status_code == 302


def test_the_limit_lifts_although_the_guesses_go_on(ana):
    guess()
    SignInAttempt.objects.update(created_at=timezone.now() - throttle.WINDOW + timedelta(minutes=5))
    assert {sign_in("wrong") for _ in range(throttle.TRIES + 1)} == {429}

    SignInAttempt.objects.update(created_at=F("created_at") - timedelta(minutes=6))

    assert sign_in(PASSWORD) == 302


def test_right_passwords_are_not_counted(ana):
    assert {sign_in(PASSWORD) for _ in range(throttle.TRIES + 1)} == {302}


def test_a_stranger_locks_out_no_other_name_address_or_known_browser(ana, project):
    make_member(project, "viewer", "bo")
    known = Client()
    assert sign_in(PASSWORD, client=known) == 302

    guess()

    assert (
        sign_in(PASSWORD, name="bo") == sign_in(PASSWORD, address=ELSEWHERE) == sign_in(PASSWORD, client=known) == 302
    )


def test_a_browser_is_known_only_for_the_name_that_signed_in(ana, project):
    make_member(project, "viewer", "bo")
    browser = Client()
    sign_in(PASSWORD, name="bo", client=browser)

    guess()

    assert sign_in(PASSWORD, client=browser) == 429


def test_guesses_at_one_name_from_many_addresses_add_up(ana, monkeypatch):
    monkeypatch.setattr(throttle, "TRIES_ACROSS_NAMES_OR_ADDRESSES", 3)
    for number in range(3):
        guess(1, address=f"192.0.2.{10 + number}")

    assert sign_in(PASSWORD) == 429


def test_a_forwarded_address_counts_only_behind_a_proxy_and_only_the_last(ana, settings):
    guess()
    assert sign_in(PASSWORD, HTTP_X_FORWARDED_FOR=ELSEWHERE) == 429

    settings.SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")

    assert sign_in(PASSWORD, address="127.0.0.1", HTTP_X_FORWARDED_FOR=f"{ELSEWHERE}, {HERE}") == 429
    assert sign_in(PASSWORD, address="127.0.0.1", HTTP_X_FORWARDED_FOR=f"{HERE}, {ELSEWHERE}") == 302


def test_the_first_link_makes_one_administrator_and_signs_them_in(client, db):
    link, other_link = links.first_administrator_path(), links.first_administrator_path()
    assert claim(link, "root", "password") == 200

    assert claim(link, "root", client=client) == 302

    assert client.get("/admin/").status_code == 200
    assert claim(link, "second") == claim(other_link, "second") == 404
    assert [user.username for user in User.objects.all()] == ["root"]
    assert links.first_administrator_path() is None


def test_a_wrong_or_old_first_link_makes_nobody(db, monkeypatch):
    link = links.first_administrator_path()
    assert claim(link[:-3] + "/", "root") == 404

    monkeypatch.setattr(links, "FIRST_ADMINISTRATOR_LINK_AGE", timedelta(seconds=-1))

    assert claim(link, "root") == 404
    assert not User.objects.exists()


def test_create_user_prints_a_link_that_works_once(client, db):
    link = create_user("bo", "--role", "reviewer", "--project", "docs")
    member = Member.objects.get()
    assert (member.project.slug, member.role, member.user.has_usable_password()) == ("docs", "reviewer", False)

    assert set_password(client, link) == 302

    assert client.get("/p/docs/").status_code == 200
    assert set_password(Client(), link) == 404
    assert sign_in(NEW_PASSWORD, name="bo") == 302


def test_create_user_again_resets_a_forgotten_password(client, ana):
    assert set_password(client, create_user("ana", "--role", "viewer")) == 302

    assert (sign_in(PASSWORD), sign_in(NEW_PASSWORD)) == (200, 302)


def test_create_user_with_a_bad_name_makes_nothing(db):
    with pytest.raises(CommandError, match="without spaces"):
        create_user("two words", "--role", "viewer")

    assert not Project.objects.exists()


def test_a_weak_password_is_blamed_on_its_own_field(client, ana):
    client.force_login(ana)
    data = {"old_password": PASSWORD, "new_password1": "password", "new_password2": "password"}

    assert list(client.post("/accounts/password/", data).context["form"].errors) == ["new_password1"]


def test_changing_the_password_and_signing_out(client, ana):
    client.force_login(ana)
    data = {"old_password": PASSWORD, "new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD}

    assert "Your password is changed" in client.post("/accounts/password/", data, follow=True).text

    assert client.post("/accounts/logout/").url == "/accounts/login/"
    assert client.get("/p/default/").status_code == 302
    assert sign_in(NEW_PASSWORD) == 302
