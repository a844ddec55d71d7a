"""The quick test section: checks written as Markdown, and read back from ours or from one that a person wrote."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from genes.evolver import document
from genes.evolver.phrases import LITERAL, literals
from genes.evolver.state import Check, Kind
from genes.evolver.wording import CHINESE, Say
from skills.text import one_line

LABELS = {
    Kind.EQUALS: "Expected output:",
    Kind.CONTAINS: "Expected output contains:",
    Kind.MATCHES: "Expected output matches:",
    Kind.LACKS: "Expected output lacks:",
    Kind.REFERENCE: "Expected output contains what this command prints:",
    Kind.RULE: "Expected output passes this check:",
    Kind.SUCCEEDS: "Expected exit code: 0",
}
KINDS = {label: kind for kind, english in LABELS.items() for label in (english, CHINESE[english])}
LANGUAGES = {Kind.REFERENCE: "sh", Kind.RULE: "python"}
SHELLS = ("sh", "bash", "shell", "zsh", "console", "")
# Keeps a criterion from being taken for the title of a section.
TITLE = "Check: "
REQUEST = "prompt"
EXPECTATION = re.compile(
    r"^\W*(?:expect(?:ed|s)?|(?:it )?(?:should|must) (?:print|output)|prints|output|预期|期望|输出)"
    r"(?: (?:output|result)|输出|结果)?\W*?(?P<contains>(?:should |must |to )?(?:contain|include)s?|应?包含)?"
    r"[\s*:：]*(?P<value>.*)",
    re.I | re.S,
)


def render(checks: Sequence[Check], say: Say) -> str:
    parts = []
    for check in checks:
        if check.kind != Kind.FORMAT:
            parts += [
                f"### {say(TITLE)}{check.criterion}",
                document.fenced(check.given, REQUEST if check.by_agent else "sh"),
            ]
            parts.append(say(LABELS[check.kind]))
            if check.kind != Kind.SUCCEEDS:
                parts.append(document.fenced(check.expected, LANGUAGES.get(check.kind, "text")))
    return "\n\n".join(parts)


def parse(text: str) -> list[Check]:
    """The checks in a SKILL.md's quick test."""
    checks: list[Check] = []
    title, given, by_agent, awaited, answered = "", "", False, None, False

    def add(kind: Kind, expected: str, words: str = "") -> None:
        criterion = one_line(words or title or f"`{given}` → `{expected}`", 200)
        fields: dict[str, Any] = {"given": given, "expected": expected, "by_agent": by_agent}
        checks.append(Check(criterion=criterion, kind=kind, source="quick test", **fields))

    for role, content in _pieces(document.read(text, document.QUICK_TEST)):
        if role == "title":
            title = content.removeprefix(TITLE).removeprefix(CHINESE[TITLE])
        elif role != "words" and awaited:
            add(awaited, content)
            awaited, answered = None, True
        elif role == REQUEST or role in SHELLS:
            # A command that expects nothing sets the stage for the next.
            given = content if answered or not given or role == REQUEST else f"{given}\n{content}"
            by_agent, answered = role == REQUEST, False
        elif role == "words" and given and (expectation := _expectation(content)):
            kind, value = expectation
            if kind == Kind.RULE and value:
                add(kind, "", content)
            elif value or kind == Kind.SUCCEEDS:
                add(kind, value)
            else:
                awaited = kind
            answered = awaited is None
    if given and not answered:
        add(Kind.SUCCEEDS, "", title or f"`{given}`")
    return checks


def _expectation(words: str) -> tuple[Kind, str] | None:
    if words in KINDS:
        return KINDS[words], ""
    if not (found := EXPECTATION.match(words)):
        return None
    value = found["value"].strip().rstrip(".。")
    if value and not LITERAL.fullmatch(value):
        return Kind.RULE, value
    return Kind.CONTAINS if found["contains"] else Kind.EQUALS, literals(value)[0] if value else ""


def _pieces(section: str) -> Iterator[tuple[str, str]]:
    """Each as (role, content). The role is "title", "words", or a code block's language."""
    parsed = document.tokens(section)
    for index, token in enumerate(parsed):
        if token.type in ("fence", "code_block"):
            language, code = token.info.strip().lower(), token.content.removesuffix("\n")
            ours = index > 1 and parsed[index - 2].content in KINDS
            yield from [(language, code)] if ours or language not in SHELLS else _session(code)
        elif token.type == "inline" and parsed[index - 1].type == "heading_open":
            yield "title", token.content
        elif token.type == "inline":
            for line in token.content.splitlines():
                if run := re.match(r"\W*(?:run|运行|执行)\W*?`([^`]+)`(.*)", line, re.I):
                    yield "sh", run[1]
                yield "words", run[2] if run else line


def _session(code: str) -> Iterator[tuple[str, str]]:
    """A shell block may hold its own expectations: as output after `$ command`, or as a comment."""
    if code.startswith("$ "):
        for command, output in re.findall(r"^\$ (.*)((?:\n(?!\$ ).*)*)", code, re.M):
            yield "sh", command
            if output.strip():
                yield from [("words", LABELS[Kind.EQUALS]), ("text", output.strip())]
        return
    for index, part in enumerate(re.split(r"(?:^|\s)# *((?:expect|预期|期望).*)", code, flags=re.I)):
        if part.strip():
            yield "words" if index % 2 else "sh", part.strip()
