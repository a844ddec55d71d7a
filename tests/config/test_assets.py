import re

from config.assets import FOREVER


def test_a_page_names_assets_that_a_browser_may_keep(client, db):
    page = client.get("/accounts/login/").text
    assets = set(re.findall(r'"(/static/[^"]+)"', page))

    assert len(assets) > 3
    for address in assets:
        assert "immutable" in client.get(address)["Cache-Control"], address


def test_another_version_is_served_but_not_kept(client):
    for address in ("/static/app.css", "/static/app.css?v=0123456789"):
        response = client.get(address)
        assert response.status_code == 200
        assert response["Cache-Control"] != FOREVER
