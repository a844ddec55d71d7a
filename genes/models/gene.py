from django.db import models
from django.utils import timezone

from genes.models.order import Alphabetical
from skills.models import Project, Skill
from skills.models.base import id_field
from skills.models.quick import QuickModel


class Gene(QuickModel):
    """The family of one skill's revisions. Its row is the lock for every change to that family."""

    class Status(models.TextChoices):
        ACTIVE = "active"
        DEPRECATED = "deprecated"
        ARCHIVED = "archived"

    gene_id = id_field()
    project = models.ForeignKey(Project, models.PROTECT, related_name="genes", db_column="project_uuid", db_index=False)
    skill = models.OneToOneField(Skill, models.PROTECT, related_name="gene")
    skill_slug = models.TextField()
    # Those of the live revision; until there is one, those of the newest.
    name = models.TextField()
    description = models.TextField(blank=True)
    owner = models.CharField(max_length=200, blank=True)
    status = models.CharField(max_length=16, choices=Status.choices, default=Status.ACTIVE)
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)

    # Derived from history, so that a list needs no query per row. `verify` checks them.
    latest_version = models.PositiveIntegerField(default=0)
    selection = models.ForeignKey(
        "GeneSelection", models.PROTECT, null=True, blank=True, related_name="+", db_index=False
    )
    live_revision = models.ForeignKey(
        "GeneRevision", models.PROTECT, null=True, blank=True, related_name="+", db_index=False
    )
    waiting_revision = models.ForeignKey(
        "GeneRevision", models.PROTECT, null=True, blank=True, related_name="+", db_index=False
    )
    # The waiting revision's time and, if it is git's, its commit: the queue is read from one index.
    waiting_since = models.DateTimeField(null=True, blank=True)
    waiting_commit = models.TextField(null=True, blank=True)  # noqa: DJ001
    git_revision = models.ForeignKey(
        "GeneRevision", models.PROTECT, null=True, blank=True, related_name="+", db_index=False
    )
    in_search = models.BooleanField(default=False, help_text="Whether its search text is up to date.")
    # The one that is running.
    experiment = models.ForeignKey(
        "GeneExperiment", models.PROTECT, null=True, blank=True, related_name="+", db_index=False
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "skill_slug"], name="one_gene_per_slug")]
        indexes = [
            models.Index(fields=["project", "updated_at"], name="genes_by_change"),
            models.Index(fields=["project"], condition=models.Q(in_search=False), name="genes_to_index"),
            models.Index(fields=["project", "status"], name="genes_by_status"),
            models.Index("project", Alphabetical("name"), "gene_id", "status", name="genes_by_name"),
            models.Index("project", Alphabetical("skill_slug"), "gene_id", name="genes_by_slug"),
            models.Index(
                "project",
                models.F("waiting_since").desc(),
                "waiting_commit",
                Alphabetical("skill_slug"),
                "skill_slug",
                condition=models.Q(waiting_revision__isnull=False),
                name="genes_waiting",
            ),
        ]

    def __str__(self) -> str:
        return self.skill_slug

    @property
    def differs_from_git(self) -> bool:
        live, git = self.live_revision, self.git_revision
        return bool(live and git and live.content_hash != git.content_hash)
