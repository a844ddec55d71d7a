from django.contrib import admin

from genes.admin.actions import ON_REVISIONS
from genes.admin.base import GeneTableAdmin
from genes.admin.content import file_list
from genes.models import Event, GeneEvaluation, GeneRevision, GeneSelection, LatestResult
from skills.admin import site


@admin.register(GeneRevision, site=site)
class RevisionAdmin(GeneTableAdmin):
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
class EvaluationAdmin(GeneTableAdmin):
    columns = ["revision", "eval_name", "dataset_ref", "passed", "sample_count", "submitted_by", "evaluated_at"]
    search_fields = ["gene__skill_slug", "eval_name", "metric_name", "dataset_ref"]


@admin.register(GeneSelection, site=site)
class SelectionAdmin(GeneTableAdmin):
    columns = ["project", "active", "policy", "reason", "selected_at"]
    prefetch = ["selected_revision"]
    search_fields = ["gene__skill_slug", "policy", "reason", "selected_by"]


@admin.register(Event, site=site)
class EventAdmin(GeneTableAdmin):
    columns = ["project", "gene", "previous", "revision", "reason", "at"]
    search_fields = ["gene__skill_slug", "actor", "reason"]


@admin.register(LatestResult, site=site)
class LatestResultAdmin(GeneTableAdmin):
    search_fields = ["gene__skill_slug"]
