"""The constraints that can be checked on a script's text. Any other only reaches the model, and the report says so."""

import ast
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from genes.evolver import document, scripts
from skills.folders import Folder


def _sentence(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{pattern})\s*[.。]?", re.I)


_NAME = r"\s*[`\"“](?P<name>[A-Za-z_][\w.-]*)(?:\(\))?[`\"”]"
STANDARD_LIBRARY = _sentence(
    r"(?:use )?(?:only )?(?:use )?(?:the )?(?:python(?:['’]s)? )?(?:standard library|stdlib)(?: only)?"
    r"|no (?:third.party|external) (?:packages|libraries|modules|dependencies)"
    r"|[只仅]能?使?用\s*(?:python)?\s*的?标准库|不[要能]?使?用第三方[库包]"
)
FORBIDDEN = _sentence(
    rf"(?:(?:do not|don['’]t|must not|never) (?:use|import|call)|no|avoid|不[要能得]?使?用|禁止使用){_NAME}"
)
REQUIRED = _sentence(rf"(?:(?:must )?use|(?:必须|请)?使?用){_NAME}")


def checkable(constraints: Sequence[str], script: str) -> list[str]:
    forms = [FORBIDDEN, REQUIRED, *([STANDARD_LIBRARY] if script.endswith(".py") else [])] if script else []
    return [each for each in constraints if any(form.fullmatch(each) for form in forms)]


def breaches(constraints: Sequence[str], draft: Folder, base: Folder, script: str) -> Iterator[str]:
    """In the script under test, and in any other that the draft changes."""
    paths = [path for path in scripts.scripts_in(draft) if path == script or draft[path] != base.get(path)]
    for constraint in constraints:
        yield from (f"{fault} This breaks the constraint: {constraint}" for fault in _faults(constraint, draft, paths))


def _faults(constraint: str, draft: Folder, paths: list[str]) -> Iterator[str]:
    if forbidden := FORBIDDEN.fullmatch(constraint):
        yield from (f"{path} uses {forbidden['name']}." for path in paths if _uses(draft, path, forbidden["name"]))
    elif required := REQUIRED.fullmatch(constraint):
        if not any(_uses(draft, path, required["name"]) for path in paths):
            yield f"The script does not use {required['name']}."
    else:
        yield from (f"{path} imports {package}." for path in paths for package in scripts.packages(draft, path))


def _uses(draft: Folder, path: str, name: str) -> bool:
    code = document.text_of(draft, path)
    if path.endswith(".py"):
        # Neither a comment, a bare import nor the call that we add ourselves is a use.
        with suppress(*scripts.UNPARSABLE):
            code = re.sub(r"(?m)^import \w+$", "", ast.unparse(ast.parse(scripts.without_entry(code))))
    return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", code))
