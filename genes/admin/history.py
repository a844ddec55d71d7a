from django.contrib import admin
from django.db.models import QuerySet, TextField

from genes.admin.actions import ON_REVISIONS
from genes.admin.content import file_list
from genes.models import Event, Gene, GeneEvaluation, GeneRevision, GeneSelection
from skills.admin import site
from skills.admin.base import TableAdmin
from skills.models import Project


class HistoryAdmin(TableAdmin):
    search_help_text = "An id or a skill's slug is found at once. Other words, or a slug in quotes, search the text."

    def named(self, rows: QuerySet, term: str) -> QuerySet | None:
        if genes := list(Gene.objects.filter(project__in=Project.objects.all(), skill_slug=term).only("pk")):
            return rows.filter(gene__in=genes)
        has_text_id = isinstance(self.opts.pk, TextField)
        return found if has_text_id and (found := rows.filter(pk=term)).exists() else None


@admin.register(GeneRevision, site=site)
class RevisionAdmin(HistoryAdmin):
    columns = ["is_live", "origin", "mutation_reason", "created_by", "commit_sha", "created_at"]
    prefetch = ["gene"]
    search_fields = ["skill_slug", "mutation_reason", "created_by", "^commit_sha"]
    readonly_fields = ["files"]
    actions = ON_REVISIONS

    @admin.display(description="live", boolean=True)
    def is_live(self, revision: GeneRevision) -> bool:
        return revision.gene.live_revision_id == revision.pk

    def files(self, revision: GeneRevision) -> str:
        return file_list(revision.snapshot)


@admin.register(GeneEvaluation, site=site)
class EvaluationAdmin(HistoryAdmin):
    columns = ["revision", "eval_name", "dataset_ref", "passed", "sample_count", "submitted_by", "evaluated_at"]
    search_fields = ["gene__skill_slug", "eval_name", "metric_name", "dataset_ref"]


@admin.register(GeneSelection, site=site)
class SelectionAdmin(HistoryAdmin):
    columns = ["project", "active", "policy", "reason", "selected_at"]
    prefetch = ["selected_revision"]
    search_fields = ["gene__skill_slug", "policy", "reason", "selected_by"]


@admin.register(Event, site=site)
class EventAdmin(HistoryAdmin):
    columns = ["project", "gene", "previous", "revision", "reason", "at"]
    search_fields = ["gene__skill_slug", "actor", "reason"]
