from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from genes.tasks.sync import request_scan
from skills.admin import site
from skills.admin.base import TableAdmin
from skills.admin.decisions import actor_of, for_each
from skills.models import Repository


@admin.register(Repository, site=site)
class RepositoryAdmin(TableAdmin):
    columns = ["project", "branch", "connected", "scan_state", "last_commit", "last_error", "last_synced_at"]
    search_fields = ["source", "branch", "project__slug"]
    list_filter = ["project", "connected", "scan_state", ("last_error", admin.EmptyFieldListFilter)]
    actions = ["sync_now"]

    @admin.action(description="Sync now")
    def sync_now(self, request: HttpRequest, queryset: QuerySet) -> None:
        actor = actor_of(request)
        for_each(request, list(queryset), lambda row: request_scan(repository=row, actor=actor), "Sync queued")
