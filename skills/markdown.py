"""Renders untrusted Markdown: no raw HTML, nothing fetched, and only links that a browser opens safely."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# So that a heading cannot take the id of a part of the page.
_ID_PREFIX = "md-"
_REL = "nofollow noopener noreferrer"
_SAFE_LINK = re.compile(r"(?:https?|mailto):|[^:/?#]*(?:[/?#]|\Z)", re.I)


def render_markdown(text: str) -> SafeString:
    return SafeString(_parser().render(text, {"headings": Counter()}))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.validateLink = lambda url: bool(_SAFE_LINK.match(url))  # type: ignore[method-assign]
    parser.add_render_rule("image", _image_as_link)
    parser.add_render_rule("link_open", _link)
    parser.add_render_rule("heading_open", _heading)
    for cell in ("th_open", "td_open"):
        parser.add_render_rule(cell, _cell)
    return parser


def _link(renderer: Any, tokens: Sequence["Token"], index: int, options: Any, env: Any) -> str:
    link = tokens[index]
    address, _, fragment = str(link.attrs["href"]).partition("#")
    if fragment and not re.match("//|[a-z]+:", address, re.I):
        link.attrSet("href", f"{address}#{_ID_PREFIX}{fragment.lower()}")
    link.attrSet("rel", _REL)
    return str(renderer.renderToken(tokens, index, options, env))


def _heading(renderer: Any, tokens: Sequence["Token"], index: int, options: Any, env: Any) -> str:
    """Named as on GitHub, for which authors write their links."""
    words = "".join(part.content for part in tokens[index + 1].children or () if part.type in ("text", "code_inline"))
    name = re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-")
    earlier = env["headings"][name]
    env["headings"][name] += 1
    tokens[index].attrSet("id", f"{_ID_PREFIX}{name}-{earlier}" if earlier else _ID_PREFIX + name)
    return str(renderer.renderToken(tokens, index, options, env))


def _image_as_link(renderer: Any, tokens: Sequence["Token"], index: int, options: Any, env: Any) -> str:
    """Loading an image would tell its host who is reading, and when."""
    image = tokens[index]
    label = f"Image: {renderer.renderInlineAsText(image.children, options, env) or image.attrs['src']}"
    if image.level:  # Inside a link or emphasis; links cannot nest.
        return escape(label)
    return format_html('<a href="{}" rel="{}">{}</a>', image.attrs["src"], _REL, label)


def _cell(renderer: Any, tokens: Sequence["Token"], index: int, options: Any, env: Any) -> str:
    """The content security policy drops style attributes."""
    if style := tokens[index].attrs.pop("style", ""):
        tokens[index].attrSet("align", str(style).removeprefix("text-align:"))
    return str(renderer.renderToken(tokens, index, options, env))
