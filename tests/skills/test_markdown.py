import re
from urllib.parse import unquote

import pytest

from skills.markdown import render_markdown


def test_tables_and_code_render_without_inline_styles():
    html = render_markdown("| a |\n|--:|\n| 1 |\n\n```sh\necho '<b>'\n```")
    assert '<td align="right">1</td>' in html
    assert "&lt;b&gt;" in html
    assert "style=" not in html


def test_html_and_comments_stay_visible_text():
    assert render_markdown("<script>x</script><!-- y -->") == "<p>&lt;script&gt;x&lt;/script&gt;&lt;!-- y --&gt;</p>\n"


@pytest.mark.parametrize("url", ["javascript:x", "JaVa&#115;cript:x", "data:image/png;base64,AA", "vscode://x"])
def test_unsafe_links_are_not_links(url):
    assert "<a" not in render_markdown(f"[a]({url}) ![b]({url}) <{url}>")


@pytest.mark.parametrize(
    "url", ["https://example.com/a:b", "mailto:a@example.com", "references/a.md", "https://example.com/#Usage"]
)
def test_safe_links_send_no_referrer(url):
    assert f'<a href="{url}" rel="nofollow noopener noreferrer">' in render_markdown(f"[a]({url})")


def test_a_link_to_a_heading_finds_it_under_the_name_that_github_gives():
    html = render_markdown(
        "[a](#Step-1-run-xpy--more) [b](#快速测试) [c](#notes-1) [d](other.md#notes)\n"
        "# Step 1: Run `x.py` & *more*\n## 快速测试\n## Notes\n## Notes\n"
    )
    ids = re.findall(r'id="(.*?)"', html)
    assert ids == ["md-step-1-run-xpy--more", "md-快速测试", "md-notes", "md-notes-1"]
    links = [unquote(link) for link in re.findall(r'href="(.*?)"', html)]
    assert links == [f"#{ids[0]}", f"#{ids[1]}", f"#{ids[3]}", "other.md#md-notes"]


def test_images_are_never_loaded():
    html = render_markdown("![a <b>](https://example.com/a.png) [![badge](b.svg)](https://example.com)")
    assert "<img" not in html
    assert ">Image: a &lt;b&gt;</a>" in html
    assert html.count("<a ") == 2
