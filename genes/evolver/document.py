"""Finds and changes the sections of a SKILL.md, leaving every other byte as it is."""

import re
from functools import cache
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from genes.evolver.wording import CHINESE, Say
from skills.folders import MAIN_FILE, File, Folder, main_path

USE, PREREQUISITES, PROCEDURE = "When to use", "Prerequisites", "Procedure"
QUICK_TEST, PITFALLS, CHECKLIST, HISTORY = "Quick test", "Common pitfalls", "Acceptance checklist", "Evolution history"
MANDATORY = (USE, PREREQUISITES, PROCEDURE, QUICK_TEST, PITFALLS, CHECKLIST)
ALSO_CALLED = {
    USE: ("何时使用", "使用场景"),
    PREREQUISITES: ("requirements", "dependencies", "依赖"),
    PROCEDURE: ("execution protocol", "instructions", "steps", "workflow", "usage", "步骤", "使用方法"),
    PITFALLS: ("pitfalls", "common mistakes", "gotchas"),
}


class Section(NamedTuple):
    """Line numbers: its heading, and one past its last line."""

    heading: int
    end: int


def text_of(folder: Folder, path: str = "") -> str:
    """A file's text, SKILL.md's by default."""
    file = folder.get(path or main_path(folder) or MAIN_FILE)
    return file.data.decode(errors="replace") if file else ""


def with_text(folder: Folder, text: str, path: str = "") -> Folder:
    path = path or main_path(folder) or MAIN_FILE
    return folder | {path: folder.get(path, File(b""))._replace(data=text.encode())}


@cache
def _parser() -> MarkdownIt:
    # Underlined headings are off because the frontmatter's closing line would make one.
    return MarkdownIt("commonmark", {"html": False}).disable(["lheading", "inline"])


def tokens(text: str) -> list[Token]:
    return _parser().parse(text)


def closed(text: str) -> str:
    """With the code block that it ends in closed, since that would swallow every section added below."""
    last = tokens(f"{text}\n\n# Next\n")[-1]
    if last.type != "fence":
        return text
    return text + same_endings(("" if text.endswith("\n") else "\n") + last.markup + "\n", text)


def find(text: str, title: str) -> Section | None:
    names = (title.lower(), CHINESE[title], *ALSO_CALLED.get(title, ()))
    headings = _headings(text)
    for index, (line, level, name) in enumerate(headings):
        if level > 1 and re.sub(r"^[\W\d]+", "", name).lower().startswith(names):
            after = (later for later, depth, _ in headings[index + 1 :] if depth <= level)
            return Section(line, next(after, len(_lines(text))))
    return None


def read(text: str, title: str) -> str:
    section = find(text, title)
    return "".join(_lines(text)[section.heading + 1 : section.end]).strip() if section else ""


def write(text: str, title: str, body: str, say: Say) -> str:
    """Replace a section's body, or add the section at the end."""
    lines = _lines(text if text.endswith("\n") else text + same_endings("\n", text))
    if not (section := find(text, title)):
        gap = "\n" if lines[-1].strip() else ""
        return "".join(lines) + same_endings(f"{gap}## {say(title)}\n\n{body}\n", text)
    gap = "\n" if section.end < len(lines) else ""
    lines[section.heading + 1 : section.end] = [same_endings(f"\n{body}\n{gap}", text)]
    return "".join(lines)


def append(text: str, title: str, addition: str, say: Say, gap: str = "\n") -> str:
    body = read(text, title)
    if body in ("", say("None."), say("None found yet.")):
        return write(text, title, addition, say)
    return write(text, title, body + gap + addition, say)


def without_tests(text: str) -> str:
    """What a model may read: the skill without the sections that give away the expected answers."""
    for title in (QUICK_TEST, CHECKLIST, HISTORY):
        if section := find(text, title):
            lines = _lines(text)
            text = "".join(lines[: section.heading] + lines[section.end :])
    return text


def fenced(code: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{code}\n{fence}"


def same_endings(new: str, like: str) -> str:
    return re.sub(r"\r?\n", "\r\n", new) if like.partition("\n")[0].endswith("\r") else new


def _lines(text: str) -> list[str]:
    # The same breaks as the Markdown parser, which str.splitlines() exceeds.
    return re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)


def _headings(text: str) -> list[tuple[int, int, str]]:
    parsed = tokens(text)
    return [
        (token.map[0], len(token.markup), parsed[index + 1].content)
        for index, token in enumerate(parsed)
        if token.type == "heading_open" and token.map and not token.level
    ]
