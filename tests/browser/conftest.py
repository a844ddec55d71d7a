"""Real Chromium against a live server.

def test_something(page, sign_in, assert_accessible, some_user):
    sign_in(some_user)
    page.goto("/p/default/")
    assert_accessible(page)

Rows that a test makes with the ORM are committed, so the server sees them. A test fails on any script error, refused
content or failed request in the browser's console; one that provokes an error takes `console_errors` and clears it.
"""

import os
import shutil

import pytest
from django.conf import settings
from django.test import Client

BROWSERS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"]
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
WIDE = {"width": 1360, "height": 900}
PATIENCE_MS = 60_000


# Playwright keeps an event loop running in this thread. Ending it with each module leaves other tests their own.
@pytest.fixture(scope="module")
def browser():
    executable = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not executable:
        pytest.skip("Chromium is not on PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_MS)
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setitem(os.environ, "DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        chromium = playwright.chromium.launch(executable_path=executable, args=FLAGS)
        yield chromium
        chromium.close()


@pytest.fixture
def console_errors():
    errors = []
    yield errors
    assert not errors, "The browser's console has errors."


@pytest.fixture
def new_page(live_server, transactional_db, browser, console_errors):
    """Opens a page with its own cookies. Takes Playwright's options: viewport, color_scheme, java_script_enabled..."""
    contexts = []

    def note(message):
        if message.type == "error":
            console_errors.append(f"{message.text} ({message.location['url']})")

    def open_page(**options):
        context = browser.new_context(**{"base_url": live_server.url, "viewport": WIDE, **options})
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", note)
        context.on("weberror", lambda error: console_errors.append(str(error.error)))
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def sign_in(request, live_server):
    """`sign_in(user)` signs the `page` fixture in, and `sign_in(user, other_page)` another page."""

    def as_user(user, page=None):
        page = page or request.getfixturevalue("page")
        client = Client()
        client.force_login(user)
        name = settings.SESSION_COOKIE_NAME
        page.context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": live_server.url}])
        return page

    return as_user


@pytest.fixture
def assert_accessible():
    """`assert_accessible(page)` fails on any violation that axe-core finds."""
    from axe_playwright_python.sync_playwright import Axe

    def check(page):
        results = Axe().run(page)
        assert results.violations_count == 0, results.generate_report()

    return check
