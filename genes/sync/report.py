"""A sync's result in words. There are none when nothing changed, so cron sends no mail."""

from collections.abc import Iterator

from genes.sync.result import SyncResult
from skills.text import counted, plain


def describe(result: SyncResult, *, dry_run: bool) -> Iterator[str]:
    return map(plain, _lines(result, dry_run))


def _lines(result: SyncResult, dry_run: bool) -> Iterator[str]:
    if not result.has_news:
        return
    counts = f"{counted(result.skills_created, 'new skill')}, {counted(result.revisions_created, 'new revision')}"
    live = f", {result.skills_adopted:,} made live" if result.skills_adopted else ""
    commit = f" at {result.commit[:12]}" if result.commit else ""
    yield f"{result.source}{commit}: {counts}{live}" + (" (dry run: nothing was stored)" if dry_run else "")
    for slug, first, last, reason in sorted(result.added.values()):
        yield f"  {slug} {f'v{first} to ' if first < last else ''}v{last}: {reason}"
    yield from (f"  removed upstream: {slug}" for slug in sorted(result.removed))
    yield from (f"  broken: {path}: {cause}" for path, cause in result.new_problems)
    yield from (f"  warning: {warning}" for warning in result.new_warnings)
