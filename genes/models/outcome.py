from django.db import models
from django.utils import timezone

from genes.models.experiment import GeneVariant, Totals
from genes.models.gene import Gene
from skills.models import Snapshot
from skills.models.base import AppendOnly


class Usage(Totals):
    """Every outcome of one content of a skill. Agents know only its hash, so identical revisions share it."""

    gene = models.ForeignKey(Gene, models.PROTECT, related_name="usages", db_index=False)
    snapshot = models.ForeignKey(Snapshot, models.PROTECT, related_name="+", db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["gene", "snapshot"], name="one_usage_per_content")]

    def __str__(self) -> str:
        return f"{self.gene} {self.snapshot_id[:12]}"


class Outcome(AppendOnly):
    """How one use of a skill went."""

    gene = models.ForeignKey(Gene, models.PROTECT, related_name="+", db_index=False)
    usage = models.ForeignKey(Usage, models.PROTECT, related_name="outcomes")
    # Null rather than blank, because nulls never clash in a unique index.
    reported_id = models.TextField(null=True, blank=True)  # noqa: DJ001
    success = models.BooleanField()
    latency_ms = models.FloatField(null=True, blank=True)
    cost = models.FloatField(null=True, blank=True)
    reported_by = models.TextField()
    reported_at = models.DateTimeField(default=timezone.now)
    # Both are set only if it counts in an experiment's test.
    variant = models.ForeignKey(
        GeneVariant, models.PROTECT, null=True, blank=True, related_name="outcomes", db_index=False
    )
    subject_digest = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["gene", "reported_id"], name="one_outcome_per_id"),
            models.UniqueConstraint(fields=["variant", "subject_digest"], name="one_outcome_per_subject"),
        ]

    def __str__(self) -> str:
        return "Success" if self.success else "Failure"
