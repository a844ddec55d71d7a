from functools import cached_property

from django.db import models

from skills.folders import Entry, is_main
from skills.models.base import AppendOnly


class Blob(AppendOnly):
    """A file's bytes, compressed with zstd. `data` is null once purged."""

    one_way = ("data", "NULL")
    content_addressed = True

    sha256 = models.TextField(primary_key=True)
    size = models.PositiveBigIntegerField()
    data = models.BinaryField(null=True)

    class Meta:
        indexes = [models.Index(fields=["sha256"], condition=models.Q(data__isnull=True), name="purged_blobs")]

    def __str__(self) -> str:
        return self.sha256[:12]


class PurgedCommit(AppendOnly):
    """A commit whose subject held a secret. No sync copies that subject again."""

    content_addressed = True

    sha = models.TextField(primary_key=True)

    def __str__(self) -> str:
        return self.sha[:12]


class Snapshot(AppendOnly):
    """A whole skill folder: `files` is a sorted list of [path, mode, sha256, size]."""

    content_addressed = True

    content_hash = models.TextField(primary_key=True)
    files = models.JSONField()

    def __str__(self) -> str:
        return self.content_hash[:12]

    @cached_property
    def entries(self) -> list[Entry]:
        return [Entry(*file) for file in self.files]

    @property
    def main(self) -> Entry | None:
        return next((entry for entry in self.entries if is_main(entry.path)), None)
