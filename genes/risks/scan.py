"""Every rule, run over one comparison."""

import re
from collections.abc import Iterator
from itertools import groupby, islice

from genes.diff.comparison import Comparison
from genes.diff.files import FileChange
from genes.diff.text import is_markdown
from genes.risks.added import Added
from genes.risks.content import hidden_characters, outside_links, piped_downloads, places
from genes.risks.flags import LABELS, Flag, flag
from genes.risks.manifest import manifest_flags
from genes.risks.secrets import secrets
from skills.folders import EXECUTABLE, SYMLINK, leaves_folder

MAX_MATCHES_PER_FILE = 200
SCRIPT_NAME = re.compile(
    r"\.(?:applescript|(?:ba|fi|z)?sh|bat|cmd|dll|dylib|exe|jar|[cm]?[jt]s|lua|php|pl|psm?1|pyc?|rb?|so|vbs|wasm)\Z",
    re.IGNORECASE,
)
GROWTH_FACTOR = 1.5
MIN_MAIN_GROWTH_BYTES = 4_000
MIN_FOLDER_GROWTH_BYTES = 100_000


def scan(comparison: Comparison) -> list[Flag]:
    """The flags, gravest rule first."""
    texts = [Added(file) for file in comparison.files]
    flags = [*manifest_flags(comparison), *_growth(comparison), *_outside_urls(texts)]
    for file, added in zip(comparison.files, texts, strict=True):
        flags += _file_flags(file)
        for rule in (secrets, piped_downloads, hidden_characters, outside_links):
            flags += _first_per_line(islice(rule(added), MAX_MATCHES_PER_FILE))
    order = list(LABELS)
    return sorted(flags, key=lambda found: order.index(found.rule))


def _first_per_line(flags: Iterator[Flag]) -> Iterator[Flag]:
    return (next(same_line) for _, same_line in groupby(flags, key=lambda found: (found.rule, found.line)))


def _outside_urls(texts: list[Added]) -> Iterator[Flag]:
    """The first mention of each place that the changed files did not name before."""
    found = [(added, place, position) for added in texts for place, position in places(added.text)]
    known = {place for added in texts for place, _ in places(added.before)} if found else set()
    for added, place, position in found:
        if place not in known:
            known.add(place)
            yield flag("outside-url", added.path, added.line_at(position), place)


def _file_flags(file: FileChange) -> Iterator[Flag]:
    old, new = file.old, file.new
    if new is None:
        return
    data = file.blobs.get(new.sha256)
    if data is None and not file.same_content:
        yield flag("not-scanned", new.path, None, "Past a size limit, or purged")
    elif is_markdown(new.path) and not file.same_content and file.new_lines is None:
        yield flag("not-scanned", new.path, None, "Markdown that holds NUL bytes")
    if new.mode == SYMLINK:
        target = (data or b"").decode(errors="replace")
        if leaves_folder(new.path, target):
            yield flag("outside-link", new.path, 1, f"A symbolic link to {target}")
        return

    if new.mode == EXECUTABLE and old and old.mode != EXECUTABLE:
        yield flag("script", new.path, _first_change(file), "Now executable")
    elif _is_script(new.path, new.mode, data):
        unchanged = old and file.same_content and old.mode != SYMLINK and _is_script(old.path, old.mode, data)
        if not unchanged:
            yield flag("script", new.path, _first_change(file), "Changed" if old else "New")


def _is_script(path: str, mode: str, data: bytes | None) -> bool:
    return mode == EXECUTABLE or bool(SCRIPT_NAME.search(path)) or (data or b"")[:2] == b"#!"


def _first_change(file: FileChange) -> int | None:
    old, new = file.texts
    differing = (index for index, line in enumerate(new) if index >= len(old) or line != old[index])
    return next(differing, len(new) - 1) + 1 or None


def _growth(comparison: Comparison) -> Iterator[Flag]:
    main = comparison.main
    before, after = (sum(entry.size for entry in side) for side in (comparison.old, comparison.new))
    if main and main.old and main.new and _grew(main.old.size, main.new.size, MIN_MAIN_GROWTH_BYTES):
        yield flag("growth", main.path, None, f"From {main.old.size:,} to {main.new.size:,} bytes")
    elif comparison.old and _grew(before, after, MIN_FOLDER_GROWTH_BYTES):
        largest = max(comparison.files, key=_gain)
        yield flag("growth", largest.path, None, f"The folder went from {before:,} to {after:,} bytes")


def _grew(before: int, after: int, minimum: int) -> bool:
    return after >= max(before * GROWTH_FACTOR, before + minimum)


def _gain(file: FileChange) -> int:
    return (file.new.size if file.new else 0) - (file.old.size if file.old else 0)
