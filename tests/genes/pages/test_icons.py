import re

from genes.templatetags.ui import icon


def test_every_icon_that_a_template_names_exists(settings):
    source = "".join(path.read_text("utf-8") for path in (settings.BASE_DIR / "templates").rglob("*.html"))
    names = {name for named in re.findall(r'{% icon [^"]*"([^"]+)" %}', source) for name in named.split(",")}

    assert len(names) > 30
    assert all(re.search("<(path|rect|circle|polygon|line) ", icon(name)) for name in names)
