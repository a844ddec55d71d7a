from django.db import models
from django.utils import timezone

from genes.models.gene import Gene
from genes.models.revision import GeneRevision
from skills.models.base import AppendOnly, id_field

MAX_NAME_LENGTH = 500
MAX_COUNT = 2**31 - 1


class GeneEvaluation(AppendOnly):
    """One metric, measured on one revision."""

    evaluation_id = id_field()
    gene = models.ForeignKey(Gene, models.PROTECT, related_name="evaluations", db_index=False)
    revision = models.ForeignKey(GeneRevision, models.PROTECT, related_name="evaluations")
    eval_name = models.TextField()
    evaluator = models.TextField(blank=True)
    dataset_ref = models.TextField(blank=True)
    dataset_version = models.TextField(blank=True)
    metric_name = models.TextField()
    direction = models.TextField(blank=True, help_text="Which way is better: higher, lower, or blank if unknown.")
    score = models.FloatField()
    threshold = models.FloatField(null=True, blank=True)
    passed = models.BooleanField(null=True)
    sample_count = models.PositiveIntegerField(null=True, blank=True)
    failure_count = models.PositiveIntegerField(null=True, blank=True)
    latency_ms_avg = models.FloatField(null=True, blank=True)
    cost = models.FloatField(null=True, blank=True)
    evaluated_at = models.DateTimeField(default=timezone.now)
    submitted_by = models.TextField()
    submitter_key = models.TextField()
    dedupe_key = models.TextField(blank=True)
    result_summary = models.TextField(blank=True)
    result_json = models.JSONField(default=dict, blank=True)

    class Meta:
        indexes = [models.Index(fields=["gene", "evaluation_id"], name="evaluations_by_gene")]

    def __str__(self) -> str:
        return f"{self.metric_name} {self.score:g}"


class Withdrawal(AppendOnly):
    """An evaluation with this row stays in history and counts for nothing."""

    evaluation = models.OneToOneField(GeneEvaluation, models.PROTECT, primary_key=True, related_name="withdrawal")
    reason = models.TextField()
    withdrawn_by = models.TextField()
    withdrawn_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.evaluation}, withdrawn"


class LatestResult(models.Model):
    """A submitter's last result for one revision, suite and metric, of those that are not withdrawn.

    Derived, so that nothing which weighs results reads those that were replaced. `verify` checks it.
    """

    gene = models.ForeignKey(Gene, models.PROTECT, related_name="+", db_index=False)
    revision = models.ForeignKey(GeneRevision, models.PROTECT, related_name="+")
    evaluation = models.ForeignKey(GeneEvaluation, models.PROTECT, related_name="+", db_index=False)
    # Of this result and those that it replaced:
    first_id = models.TextField(help_text="The evaluation that was recorded first.")
    ever_failed = models.BooleanField()

    class Meta:
        indexes = [models.Index(fields=["gene", "id"], name="latest_results_by_gene")]

    def __str__(self) -> str:
        return self.evaluation_id


class GenePolicy(models.Model):
    """How a gene's evaluations are weighed, and what they may do. genes.evidence.rules reads it, with defaults."""

    gene = models.OneToOneField(Gene, models.PROTECT, primary_key=True, related_name="policy")
    policy = models.TextField()
    dataset_ref = models.TextField(blank=True)
    dataset_version = models.TextField(blank=True)
    metric_name = models.TextField(blank=True, help_text="Blank while the suite evaluated last decides.")
    pinned = models.BooleanField(help_text="A reviewer chose the suite. If not, the project's gate holds it still.")
    gate = models.BooleanField()
    automatic = models.BooleanField()
    guard = models.BooleanField()
    min_samples = models.PositiveIntegerField()
    trusted = models.TextField(blank=True, help_text="The submitters whose results count, separated by spaces.")

    class Meta:
        verbose_name_plural = "gene policies"

    def __str__(self) -> str:
        return f"{self.gene}: {self.policy}"
