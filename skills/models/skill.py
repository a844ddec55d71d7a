from django.db import models
from django.utils import timezone

from skills.models.base import id_field
from skills.models.content import Snapshot
from skills.models.fields import FoldedSlug
from skills.models.project import Project
from skills.models.quick import QuickModel
from skills.models.repository import Repository

# Few skills are, so an index holds just those. SQLite uses it only for a query that repeats this condition.
UNUSUAL = models.Q(enabled=False) | models.Q(removed_upstream=True) | ~models.Q(problem="")


class Skill(QuickModel):
    """What agents execute."""

    id = id_field()
    project = models.ForeignKey(Project, models.PROTECT, related_name="skills", db_column="project_uuid")
    slug = models.TextField()
    folded_slug = FoldedSlug(editable=False)
    enabled = models.BooleanField(default=True)
    archived = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)

    # Tracking: where the skill stands in git. Sync writes these.
    source = models.TextField(default="manual")
    repository = models.ForeignKey(Repository, models.PROTECT, null=True, blank=True, related_name="skills")
    repo_id = models.TextField(blank=True, help_text="The repository's id in the system that a row came from.")
    path = models.TextField(blank=True)
    commit_sha = models.TextField(blank=True)
    blob_hash = models.TextField(blank=True)
    removed_upstream = models.BooleanField(default=False)
    problem = models.TextField(blank=True, help_text="Why the folder is unusable at the head of its branch.")

    # Live: only skills.live.materialise writes these. The long columns come last, where SQLite can skip them.
    snapshot = models.ForeignKey(Snapshot, models.PROTECT, null=True, blank=True, related_name="+")
    name = models.TextField(blank=True)
    description = models.TextField(blank=True)
    metadata = models.JSONField(default=dict, blank=True)
    content = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "slug"], name="one_slug_per_project")]
        indexes = [
            models.Index(fields=["project", "folded_slug"], name="skills_by_folded_slug"),
            models.Index(fields=["project", "created_at", "id"], name="skills_by_age"),
            models.Index(fields=["project"], condition=UNUSUAL, name="unusual_skills"),
        ]

    def __str__(self) -> str:
        return self.slug
