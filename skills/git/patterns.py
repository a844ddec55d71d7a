"""A repository's include and exclude patterns, written as in .gitignore."""

import re
from collections.abc import Callable, Sequence

from skills.errors import Invalid

MAX_PATTERNS = 100
MAX_PATTERN_LENGTH = 300
# A pattern becomes a regular expression whose worst case grows with the power of its wildcards.
MAX_WILDCARDS = 4


def path_filter(include: Sequence[str], exclude: Sequence[str]) -> Callable[[str], bool]:
    """Whether the SKILL.md at a path is wanted. With no `include`, all are that `exclude` does not match."""
    if not include and not exclude:
        return lambda path: True
    included, excluded = _matcher(include or ["*"]), _matcher(exclude)
    return lambda path: included(path) and not excluded(path)


def _matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec

    if len(patterns) > MAX_PATTERNS:
        raise Invalid(f"Give at most {MAX_PATTERNS} patterns.")
    for pattern in patterns:
        wildcards = pattern.replace("**", "*").count("*")
        if len(pattern) > MAX_PATTERN_LENGTH or wildcards > MAX_WILDCARDS or not pattern.isprintable():
            raise Invalid(
                f"A pattern is one line of at most {MAX_PATTERN_LENGTH} characters and {MAX_WILDCARDS} wildcards."
            )
    try:
        return GitIgnoreSpec.from_lines(
            pattern.removeprefix(".") if pattern[:2] == "./" else pattern for pattern in patterns
        ).match_file
    except (ValueError, re.error) as error:
        raise Invalid(f"A pattern is not valid: {error}") from None
