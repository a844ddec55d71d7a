from django.db import models
from django.utils import timezone

from genes.models.gene import Gene
from skills.models import Skill, Snapshot
from skills.models.base import AppendOnly, id_field


class Origin(models.TextChoices):
    GIT_SYNC = "git_sync", "git"
    MANUAL_EDIT = "manual_edit", "edit"
    BUILTIN_TEMPLATE = "builtin_template", "template"
    MIGRATION = "migration", "migration"
    EVOLVER = "evolver", "evolver"
    MERGE = "merge", "merge"
    FORK = "fork", "fork"


class GeneRevision(AppendOnly):
    """One state of a skill's whole folder."""

    revision_id = id_field()
    gene = models.ForeignKey(Gene, models.PROTECT, related_name="revisions", db_index=False)
    version = models.PositiveIntegerField()
    parent_revision = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="children")
    origin = models.CharField(max_length=24, choices=Origin.choices)
    trial = models.BooleanField(default=False, help_text="An evolver's round, which never waits for review.")
    source = models.TextField()
    skill = models.ForeignKey(Skill, models.PROTECT, related_name="+", db_index=False)
    skill_slug = models.TextField()
    commit_sha = models.TextField(blank=True)
    blob_hash = models.TextField(blank=True)
    snapshot = models.ForeignKey(Snapshot, models.PROTECT, related_name="revisions", db_column="content_hash")
    mutation_reason = models.TextField()
    created_by = models.TextField()
    author_key = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    problem = models.TextField(blank=True, help_text="Why it cannot be selected.")
    warnings = models.JSONField(default=list, blank=True)
    # What the skill takes when this revision goes live. A migrated row's may differ from its frontmatter.
    name = models.TextField()
    description = models.TextField(blank=True)
    metadata = models.JSONField(default=dict, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["gene", "version"], name="one_revision_per_version")]

    def __str__(self) -> str:
        return f"{self.skill_slug} v{self.version}"

    @property
    def content_hash(self) -> str:
        return self.snapshot_id

    @property
    def content_snapshot_ref(self) -> str:
        return f"snapshot:{self.snapshot_id}"

    @property
    def mutation_diff(self) -> str:
        from genes.changes import unified

        return unified(self.parent_revision.content_hash if self.parent_revision else None, self.content_hash)


class GeneEdge(AppendOnly):
    """A parent beyond `parent_revision`. It may belong to another gene."""

    class Type(models.TextChoices):
        MERGE = "merge"
        FORK = "fork"
        EVOLVED = "evolved"

    parent_revision = models.ForeignKey(GeneRevision, models.PROTECT, related_name="child_edges")
    child_revision = models.ForeignKey(GeneRevision, models.PROTECT, related_name="parent_edges")
    edge_type = models.CharField(max_length=16, choices=Type.choices)
    mutation_reason = models.TextField()

    def __str__(self) -> str:
        return f"{self.parent_revision} → {self.child_revision}"

    @property
    def mutation_diff(self) -> str:
        from genes.changes import unified

        return unified(self.parent_revision.content_hash, self.child_revision.content_hash)


class Retirement(models.Model):
    """A revision is retired while this row exists. Events keep who retired and restored it."""

    revision = models.OneToOneField(GeneRevision, models.PROTECT, primary_key=True, related_name="retirement")

    def __str__(self) -> str:
        return str(self.revision)
