from django.db import models
from django.utils import timezone

from genes.models.gene import Gene
from genes.models.revision import GeneRevision
from skills.models import Project
from skills.models.base import AppendOnly


class Event(AppendOnly):
    """The audit log: one row for every decision."""

    class Kind(models.TextChoices):
        SELECT = "select", "selected"
        ROLLBACK = "rollback", "rolled back"
        RETIRE = "retire", "retired"
        RESTORE_REVISION = "restore_revision", "restored"
        ENABLE = "enable", "switched on"
        DISABLE = "disable", "switched off"
        ARCHIVE = "archive", "archived"
        RESTORE_SKILL = "restore_skill", "unarchived"
        ACKNOWLEDGE = "acknowledge", "acknowledged"
        GENE = "gene", "changed details"
        POLICY = "policy", "changed the policy"
        WITHDRAW = "withdraw", "withdrew an evaluation"
        START_EXPERIMENT = "start_experiment", "started an experiment"
        STOP_EXPERIMENT = "stop_experiment", "stopped an experiment"
        SETTINGS = "settings", "changed settings"
        PURGE = "purge", "purged content"

    project = models.ForeignKey(Project, models.PROTECT, null=True, blank=True, related_name="events", db_index=False)
    gene = models.ForeignKey(Gene, models.PROTECT, null=True, blank=True, related_name="events", db_index=False)
    kind = models.CharField(max_length=24, choices=Kind.choices)
    revision = models.ForeignKey(GeneRevision, models.PROTECT, null=True, blank=True, related_name="+", db_index=False)
    # What was live before a selection or rollback.
    previous = models.ForeignKey(GeneRevision, models.PROTECT, null=True, blank=True, related_name="+", db_index=False)
    actor = models.TextField()
    reason = models.TextField()
    at = models.DateTimeField(default=timezone.now)
    data = models.JSONField(default=dict, blank=True)

    class Meta:
        indexes = [
            # With the columns that Activity filters by, so that a rare match reads no row but its own.
            models.Index(fields=["project", "id", "kind", "actor", "at"], name="events_by_project"),
            models.Index(fields=["gene", "id"], name="events_by_gene"),
        ]

    def __str__(self) -> str:
        return f"{self.actor} {self.get_kind_display()}"
