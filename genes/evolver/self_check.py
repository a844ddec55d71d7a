"""The seven checks that a draft must pass before it is run. They execute none of its code."""

import re
import shlex
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from genes.diff.comparison import Comparison
from genes.evolver import constraints, document, quick_test, scripts
from genes.evolver.state import Check, Plan
from genes.risks.scan import scan
from skills import sandbox
from skills.folders import Folder, entry_for, main_path
from skills.frontmatter import read_manifest
from skills.sandbox.jail import PROGRAMS

MAX_CHANGED_LINES = 80
LONG_REQUEST = 30
NAMED_FILE = re.compile(r"(?<![\w/.-])(?:\./)?((?:scripts|references|assets)/[\w./-]*\w\.\w+)")
FIRST_WORD = re.compile(r"\s*([a-z][\w.+-]*)(?:\s|$)")
BUILT_IN = re.compile("python3?|cd|export|set|source|for|if|while|case|read|exec|eval|trap|time|command")
DESTRUCTIVE = re.compile(
    r"\brm\s+(?:-\S+\s+)+[\"']?(?:/(?!tmp/\w)|~|\$HOME|\*)|\bmkfs\b|\bdd\s[^\n]*of=/dev/|:\(\)\s*\{|\bsudo\s"
    r"|rmtree\(\s*(?:[\"'](?:/(?!tmp/\w)|~)|[\w.]*(?:home|expanduser)\()|git\s+push\s[^\n]*(?:--force|-f\b)"
    r"|\bDROP\s+(?:TABLE|DATABASE)\b"
)
PARSE_ONLY = {".sh": "bash -n", ".js": "node --check", ".mjs": "node --check"}


@dataclass(frozen=True)
class Context:
    """`base` is what the draft changes, and `target` the one file that the last diagnosis asked to change."""

    plan: Plan
    checks: Sequence[Check]
    base: Folder = field(default_factory=dict)
    target: str = ""
    tried: Sequence[Folder] = ()
    constraints: Sequence[str] = ()


def self_check(draft: Folder, context: Context) -> list[str]:
    """The problems, each with its check's number. A fault that `base` already had elsewhere is not the draft's."""
    found = (
        _frontmatter(draft),
        _sections(draft),
        [*sorted(set(_missing(draft)) - set(_missing(context.base))), *_unparsable(draft, context)],
        _undeclared(draft, context.plan),
        _quick_test(draft),
        _unasserted(draft, context.checks),
        [*_change(draft, context), *_dangers(draft, context.base)],
    )
    return [f"{number}. {problem}" for number, problems in enumerate(found, 1) for problem in problems]


def format_problems(folder: Folder) -> list[str]:
    return [*_frontmatter(folder), *_sections(folder)]


def _frontmatter(draft: Folder) -> Iterator[str]:
    manifest = read_manifest(document.text_of(draft).encode(), "")
    if manifest.problem:
        yield manifest.problem
    else:
        yield from (f"The frontmatter has no {key}." for key in ("name", "description") if not getattr(manifest, key))


def _sections(draft: Folder) -> Iterator[str]:
    text = document.text_of(draft)
    return (
        f"The section {title} is missing or empty." for title in document.MANDATORY if not document.read(text, title)
    )


def _missing(folder: Folder) -> Iterator[str]:
    text = document.text_of(folder)
    yield from (f"{path} does not exist." for path in NAMED_FILE.findall(text) if path not in folder)
    for token in document.tokens(text):
        first = token.type == "fence" and token.info in ("sh", "bash") and FIRST_WORD.match(token.content)
        if first and not BUILT_IN.fullmatch(first[1]) and not shutil.which(first[1], path=PROGRAMS):
            yield f"The command {first[1]} is not installed."


def _unparsable(draft: Folder, context: Context) -> Iterator[str]:
    for path in scripts.scripts_in(draft):
        if draft[path] == context.base.get(path):
            continue
        code, suffix = document.text_of(draft, path), path[path.rindex(".") :]
        if not code.strip():
            yield f"{path} is empty."
        elif suffix in PARSE_ONLY:
            if not (result := sandbox.run(f"{PARSE_ONLY[suffix]} ./{shlex.quote(path)}", {path: draft[path]})).ok:
                yield f"{path} does not parse: {result.stderr.strip()[:300]}"
        elif error := scripts.syntax_error(code):
            yield f"{path} does not parse: {error}"
        elif names := scripts.undefined_names(code):
            yield f"{path} uses {', '.join(names)} without defining it."


def _undeclared(draft: Folder, plan: Plan) -> Iterator[str]:
    return (f"{need} is not listed under the prerequisites." for need in undeclared(draft, plan.script))


def undeclared(draft: Folder, script: str) -> list[str]:
    declared = document.read(document.text_of(draft), document.PREREQUISITES).lower()
    return [need for need in scripts.needs(draft, script) if need.lower() not in declared] if script else []


def _quick_test(draft: Folder) -> Iterator[str]:
    if not any(check.on_content and check.expected for check in quick_test.parse(document.text_of(draft))):
        yield "The quick test has nothing to run with an expectation of the output's content."


def _unasserted(draft: Folder, checks: Sequence[Check]) -> Iterator[str]:
    text = document.text_of(draft)
    asserted = {check.assertion for check in quick_test.parse(text)}
    listed = document.read(text, document.CHECKLIST)
    for check in checks:
        if check.criterion not in listed or (check.given and check.assertion not in asserted):
            name = "A held-out example" if check.held_out else f"The criterion {check.criterion}"
            yield f"{name} is missing from the checklist or from the quick test."


def _change(draft: Folder, context: Context) -> Iterator[str]:
    old, new = _substance(context.base), _substance(draft)
    if any(_gist(new) == _gist(_substance(earlier)) for earlier in context.tried):
        yield "This is the same as a draft that already failed. Try another way."
    changed = _compare(old, new)
    if context.target:
        allowed = (context.target, main_path(draft))
        yield from (f"{file.path} is not part of the plan." for file in changed.files if file.path not in allowed)
        if (lines := changed.summary.added + changed.summary.removed) > MAX_CHANGED_LINES:
            yield f"It changes {lines} lines; a round may change {MAX_CHANGED_LINES}."
    if any(_special_cased(check, old, new, context.plan.script) for check in context.checks):
        yield "It treats the test's input as a special case. It must work the same way for any input."
    yield from constraints.breaches(context.constraints, draft, context.base, context.plan.script)


def _dangers(draft: Folder, base: Folder) -> Iterator[str]:
    whole = _compare(base, draft)
    yield from (f"{flag.label} in {flag.path}." for flag in scan(whole) if flag.serious)
    for file in whole.files:
        before, after = (DESTRUCTIVE.findall(document.text_of(side, file.path)) for side in (base, draft))
        if len(after) > len(before):
            yield f"{file.path} gains a destructive command: {after[-1].strip()}"


def _special_cased(check: Check, old: Folder, new: Folder, script: str) -> bool:
    before, after = (document.text_of(side, script) for side in (old, new))
    if check.by_agent:
        return len(check.given) > LONG_REQUEST and check.given in after and check.given not in before
    # One character may well be a real special case, such as 0.
    answers = {(word, check.expected) for word in scripts.arguments_of(check.given, script) if len(word) > 1}
    return bool(answers and answers & (scripts.special_cases(after) - scripts.special_cases(before)))


def _substance(folder: Folder) -> Folder:
    return document.with_text(folder, document.without_tests(document.text_of(folder)).strip()) if folder else {}


def _gist(folder: Folder) -> dict[str, list[bytes]]:
    """Each file without its blank lines and trailing space."""
    return {path: [line.rstrip() for line in file.data.splitlines() if line.strip()] for path, file in folder.items()}


def _compare(old: Folder, new: Folder) -> Comparison:
    sides = [{entry_for(*item): item[1].data for item in sorted(folder.items())} for folder in (old, new)]
    blobs = {entry.sha256: data for side in sides for entry, data in side.items()}
    return Comparison(list(sides[0]), list(sides[1]), blobs)
