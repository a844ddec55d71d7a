"""Walks the access table, so that a new page is checked as soon as it is listed there."""

from axe_playwright_python.base import AXE_SCRIPT
from django.contrib.auth.models import User

from tests.access.table import ANYONE
from tests.access.test_access import ROWS, fill, names  # noqa: F401

PAGES = [row for row in ROWS if row.method == "GET" and not row.by_token]
PHONE = {"width": 390, "height": 800}

# Only the faults leave the browser: axe-core's whole report takes longer to hand over than to make.
FAULTS = """async () => {
    const {violations} = await axe.run({resultTypes: ["violations"]});
    const faults = violations.flatMap(({id, nodes}) => nodes.map(({target}) => `${id}: ${target}`));
    return document.documentElement.scrollWidth > innerWidth ? [...faults, "scrolls sideways"] : faults;
}"""


def test_every_page_is_accessible_and_fits_a_phone(new_page, sign_in, names):  # noqa: F811
    page = new_page(viewport=PHONE)
    page.add_init_script(AXE_SCRIPT)
    given, faults = {}, {}

    def visit(row):
        if row.given not in given:
            given[row.given] = names(row)
        address = fill(row.address, given[row.given])
        response = page.request.get(address)
        assert response.ok, address
        # The table also lists downloads, and parts that only ever show inside a page.
        if response.body().lower().startswith(b"<!doctype html"):
            page.goto(address)
            faults[address] = page.evaluate(FAULTS)

    for row in PAGES:
        if row.role == ANYONE:
            visit(row)
    sign_in(User.objects.create_superuser("admin"), page)
    for row in PAGES:
        if row.role != ANYONE:
            visit(row)

    assert {address: found for address, found in faults.items() if found} == {}
    assert len(faults) > len(PAGES) / 2
