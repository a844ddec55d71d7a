from django.db import models
from django.utils import timezone

from genes.models.gene import Gene
from genes.models.revision import GeneRevision
from skills.models.base import id_field


class GeneExperiment(models.Model):
    """A comparison of revisions on real subjects. It runs until `stopped_at` is set."""

    experiment_id = id_field()
    gene = models.ForeignKey(Gene, models.PROTECT, related_name="experiments")
    name = models.TextField()
    reason = models.TextField()
    started_by = models.TextField()
    started_at = models.DateTimeField(default=timezone.now)
    stop_reason = models.TextField(blank=True)
    stopped_by = models.TextField(blank=True)
    stopped_at = models.DateTimeField(null=True, blank=True)

    # Outcomes that arrived while it ran and are not in the test.
    repeated = models.PositiveBigIntegerField(default=0, help_text="From a subject that had already counted.")
    mismatched = models.PositiveBigIntegerField(default=0, help_text="For content other than the subject's arm.")
    anonymous = models.PositiveBigIntegerField(default=0, help_text="Without a subject.")
    timeline = models.JSONField(default=list, blank=True, help_text="The arms' totals at a bounded number of moments.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["gene"], condition=models.Q(stopped_at=None), name="one_running_experiment")
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def running(self) -> bool:
        return self.stopped_at is None


class Totals(models.Model):
    """Running sums of outcomes, so that nothing that shows them reads an outcome. `verify` checks them."""

    samples = models.PositiveBigIntegerField(default=0)
    successes = models.PositiveBigIntegerField(default=0)
    latency_samples = models.PositiveBigIntegerField(default=0)
    latency_ms_sum = models.FloatField(default=0)
    cost_samples = models.PositiveBigIntegerField(default=0)
    cost_sum = models.FloatField(default=0)

    class Meta:
        abstract = True

    @property
    def success_rate(self) -> float | None:
        return self.successes / self.samples if self.samples else None

    @property
    def latency_ms_avg(self) -> float | None:
        return self.latency_ms_sum / self.latency_samples if self.latency_samples else None

    @property
    def cost_avg(self) -> float | None:
        return self.cost_sum / self.cost_samples if self.cost_samples else None

    def add(self, success: bool, latency_ms: float | None, cost: float | None) -> None:
        self.samples += 1
        self.successes += success
        if latency_ms is not None:
            self.latency_samples += 1
            self.latency_ms_sum += latency_ms
        if cost is not None:
            self.cost_samples += 1
            self.cost_sum += cost


class GeneVariant(Totals):
    """One arm of an experiment, with the totals of its subjects' first outcomes."""

    experiment = models.ForeignKey(GeneExperiment, models.PROTECT, related_name="variants", db_index=False)
    position = models.PositiveIntegerField()
    revision = models.ForeignKey(GeneRevision, models.PROTECT, related_name="variants")
    weight = models.FloatField()

    class Meta:
        ordering = ["experiment_id", "position"]
        constraints = [models.UniqueConstraint(fields=["experiment", "position"], name="one_variant_per_position")]

    def __str__(self) -> str:
        return f"{self.revision} in {self.experiment}"
