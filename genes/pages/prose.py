"""A revision's Markdown, with its relative links leading to that revision's files."""

import posixpath
import re
from html import escape, unescape
from urllib.parse import unquote

from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe

from genes.models import Gene, GeneRevision
from skills.markdown import render_markdown

# The renderer escapes every quote in the text, so this finds links only. Those to a host or an anchor stay as they are.
RELATIVE_LINK = re.compile(r'<a href="(?!#|//|[a-z]+:)([^"?#]*)[^"#]*([^"]*)"', re.I)


def prose(text: str, gene: Gene, revision: GeneRevision, path: str = "") -> SafeString:
    """`path` is the file that holds `text`. A link to something that the revision does not hold leads nowhere."""
    held = {entry.path for entry in revision.snapshot.entries}

    def relink(link: re.Match[str]) -> str:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(unescape(link[1]))))
        if target not in held:
            return f'<a title="Not in this revision: {link[1]}"'
        address = reverse("file", args=[gene.project.slug, gene.skill_slug, revision.version, target])
        return f'<a href="{escape(address)}?view=rendered{link[2]}"'

    return mark_safe(RELATIVE_LINK.sub(relink, render_markdown(text)))
