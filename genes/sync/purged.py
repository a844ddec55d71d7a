"""Git may still hold what a purge erased here. A sync must not copy it back."""

from collections.abc import Iterable, Iterator

from skills.folders import main_path
from skills.frontmatter import Manifest
from skills.git.contents import GAP, Version
from skills.models import PurgedCommit
from skills.store import purged_hashes
from skills.text import scrubbed

PURGED = "(purged)"


def gaps_only(warnings: Iterable[str]) -> list[str]:
    """These name paths alone, and a sync compares them. The others may quote the frontmatter."""
    return [warning for warning in warnings if warning.startswith(GAP)]


def without_purged_text(versions: Iterable[Version], root_name: str) -> Iterator[Version]:
    blobs, commits = purged_hashes(), set(PurgedCommit.objects.values_list("pk", flat=True))
    for version in versions:
        step = version.step
        if step.commit.sha in commits:
            version = version._replace(step=step._replace(commit=step.commit._replace(subject=PURGED)))
        if blobs and _main_hash(version) in blobs:
            name = root_name if step.place.path == "." else step.place.folder_name
            manifest = Manifest(scrubbed(name), problem=version.manifest.problem)
            version = version._replace(manifest=manifest, warnings=gaps_only(version.warnings))
        yield version


def _main_hash(version: Version) -> str | None:
    hashes = {entry.path: entry.sha256 for entry in version.entries}
    return hashes.get(main_path(hashes) or "")
