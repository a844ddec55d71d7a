"""Rules on the text that a change adds."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from genes.diff.hidden import character_name, code_point, find_hidden
from genes.diff.text import is_markdown
from genes.risks.added import Added
from genes.risks.flags import Flag, flag
from skills.folders import leaves_folder

FETCHERS = ("curl", "wget", "iwr", "irm", "invoke-webrequest", "invoke-restmethod", "downloadstring")
_FETCH = rf"\b(?:{'|'.join(FETCHERS)})\b"
_SHELL = r"(?:(?:ba|z|da|k|fi)?sh|pwsh|powershell|iex|invoke-expression)\b(?![.-]\w)"
# An interpreter that is given a program of its own only reads the download as data.
_INTERPRETER = r"(?:python[\d.]*|node|perl|ruby|php)(?=[ \t]*(?:$|[`;&)\"']|-(?:\s|$)))"
PIPED = re.compile(
    rf"""
    {_FETCH} (?:(?!{_FETCH})[^\n`]|(?<=\\)\n)*? (?<!\|)\| \s*
        (?:(?:sudo|env)\s+(?:-\S+\s+|\w+=\S*\s+){{0,5}})? (?:\w+=\S*\s+){{0,5}}
        (?:/[\w/]*/)? (?:{_SHELL}|{_INTERPRETER})
    | \b(?:{_SHELL}|eval|source) [ \t]+ (?:-\w+[ \t]+){{0,3}} ["']? (?:<\(|\$\(|`) [ \t]* {_FETCH}
    | \b(?:iex|invoke-expression) [ \t]*\( (?:(?!iex|invoke-expression).)*? {_FETCH}
    """,
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)

URL = re.compile(r"://(?:[^\s/\\?#@<>\"'`]{1,300}@)?([\w.-]{1,253}|\[[\da-fA-F:]{2,39}\])(?::\d+)?(/[\w.@-]{1,100})?")
# Anyone can publish on these, so the account counts as part of the place.
SHARED_HOSTS = re.compile(r"(?:^|\.)(?:github\.com|githubusercontent\.com|gitlab\.com|bitbucket\.org|huggingface\.co)$")
NOT_OUTSIDE = re.compile(r"(?:[^.\d\[][^.]*)?|\[::1\]|127\.[\d.]+|0\.0\.0\.0|.*\.localhost")

PARENT_LINK = re.compile(r"\]\(<?([^\s)>#]{0,200}?\.\./[^\s)>#]{0,500})")


def piped_downloads(added: Added) -> Iterator[Flag]:
    lowered = added.text.lower()
    if any(name in lowered for name in FETCHERS):
        for match in PIPED.finditer(added.text):
            yield flag("pipe-to-shell", added.path, added.line_at(match.start()))


def hidden_characters(added: Added) -> Iterator[Flag]:
    for position in find_hidden(added.text):
        char, line = added.text[position], added.line_at(position)
        if (char, position, line) != ("\ufeff", 0, 1):
            yield flag("hidden-characters", added.path, line, f"{code_point(char)}, {character_name(char)}")


def places(text: str) -> Iterator[tuple[str, int]]:
    """The outside host of each URL, and where it stands."""
    for match in URL.finditer(text):
        host = match[1].lower().strip(".").removeprefix("www.")
        if not NOT_OUTSIDE.fullmatch(host):
            account = (match[2] or "").lower().rstrip(".") if SHARED_HOSTS.search(host) else ""
            yield host + account, match.start()


def outside_links(added: Added) -> Iterator[Flag]:
    if is_markdown(added.path) and "../" in added.text:
        known = set(PARENT_LINK.findall(added.before))
        for match in PARENT_LINK.finditer(added.text):
            if "://" not in match[1] and match[1] not in known and leaves_folder(added.path, unquote(match[1])):
                yield flag("outside-link", added.path, added.line_at(match.start()), match[1])
