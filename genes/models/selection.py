from django.db import models
from django.utils import timezone

from genes.models.gene import Gene
from genes.models.revision import GeneRevision
from skills.models import Project
from skills.models.base import AppendOnly, id_field


class GeneSelection(AppendOnly):
    """The decision that made a revision live."""

    one_way = ("active", "FALSE")
    ROLLBACK = "rollback"

    selection_id = id_field()
    gene = models.ForeignKey(Gene, models.PROTECT, related_name="selections", db_index=False)
    selected_revision = models.ForeignKey(GeneRevision, models.PROTECT, related_name="selections")
    project = models.ForeignKey(Project, models.PROTECT, related_name="+", db_column="project_uuid", db_index=False)
    policy = models.TextField()
    reason = models.TextField()
    selected_by = models.TextField()
    selector_key = models.TextField()
    selected_at = models.DateTimeField(default=timezone.now)
    active = models.BooleanField(default=True)
    # Where a rollback from this selection leads: the selection below it on the stack.
    returns_to = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="+", db_index=False)
    evidence = models.JSONField(default=dict, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["gene"], condition=models.Q(active=True), name="one_active_selection")
        ]
        indexes = [models.Index(fields=["gene", "selected_at"], name="selections_by_time")]

    def __str__(self) -> str:
        return f"{self.selected_revision} by {self.selected_by}"
