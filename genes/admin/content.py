import re
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.defaultfilters import filesizeformat
from django.urls import reverse
from django.utils.html import format_html_join

from genes.actions.purge import purge_blob, revisions_of, snapshots_holding
from skills.admin import site
from skills.admin.base import TableAdmin
from skills.admin.decisions import Decision, Preview, decision
from skills.errors import Conflict
from skills.models import Blob, Skill, Snapshot

NAMED_REVISIONS = 20


def file_list(snapshot: Snapshot) -> str:
    links = (
        (reverse("admin:skills_blob_change", args=[entry.sha256]), entry.path, filesizeformat(entry.size))
        for entry in snapshot.entries
    )
    return format_html_join("", '<div><a href="{}">{}</a> <span class="quiet">{}</span></div>', links)


def _preview_purge(blob: Blob) -> Preview:
    revisions = revisions_of(snapshots_holding(blob.pk))
    names = ", ".join(map(str, revisions[:NAMED_REVISIONS])) or "no revision"
    rest = f" and {more:,} more" if (more := revisions.count() - NAMED_REVISIONS) > 0 else ""
    return Preview(f"This cannot be undone. It erases a file of {names}{rest}, which can then never go live.")


def _purge(blob: Blob, why: Decision) -> None:
    if not purge_blob(sha256=blob.pk, reason=why.reason, actor=why.actor):
        raise Conflict("It was purged before.")


class Purged(admin.SimpleListFilter):
    title, parameter_name = "state", "purged"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("no", "Stored"), ("yes", "Purged")]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset.filter(data__isnull=self.value() == "yes") if self.value() else queryset


class Live(admin.SimpleListFilter):
    title, parameter_name = "state", "live"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("yes", "Live")]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset.filter(pk__in=Skill.objects.values("snapshot")) if self.value() else queryset


class HashedAdmin(TableAdmin):
    def named(self, rows: QuerySet, term: str) -> QuerySet:
        """The hashes that start with the term, as a range that the key's index serves."""
        start = term.lower()
        if not re.fullmatch("[0-9a-f]{1,64}", start):
            return rows.none()
        return rows.filter(pk__range=(start.ljust(64, "0"), start.ljust(64, "f")))


@admin.register(Blob, site=site)
class BlobAdmin(HashedAdmin):
    list_filter = [Purged]
    indexed_filters = ["purged"]
    search_fields = ["^sha256"]
    search_help_text = "The start of a SHA-256. A revision's page links to the blob of each of its files."
    readonly_fields = ["state"]
    actions = [decision("purge", "Purge", "Purged", _purge, _preview_purge)]

    def state(self, blob: Blob) -> str:
        return "Purged" if Blob.objects.filter(pk=blob.pk, data__isnull=True).exists() else "Stored"


@admin.register(Snapshot, site=site)
class SnapshotAdmin(HashedAdmin):
    list_filter = [Live]
    indexed_filters = ["live"]
    search_fields = ["^content_hash"]
    readonly_fields = ["blobs"]

    def blobs(self, snapshot: Snapshot) -> str:
        return file_list(snapshot)
