from django.db import models
from django.utils import timezone

from genes.models.gene import Gene
from skills.models import Project
from skills.models.base import id_field


class Run(models.Model):
    """A long job that calls the model. genes.jobs runs it."""

    class Kind(models.TextChoices):
        EVOLVE = "evolve"
        EVALUATE = "evaluate"

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        PASSED = "passed"
        FAILED = "failed", "Not passed"
        STOPPED = "stopped"
        PAUSED = "paused"  # The model, the sandbox or the budget gave out.
        INTERRUPTED = "interrupted"  # Its worker died.

    ACTIVE = (Status.QUEUED, Status.RUNNING)
    RESUMABLE = (Status.STOPPED, Status.PAUSED, Status.INTERRUPTED)

    run_id = id_field()
    project = models.ForeignKey(Project, models.PROTECT, related_name="runs", db_index=False)
    gene = models.ForeignKey(Gene, models.PROTECT, null=True, blank=True, related_name="runs")
    kind = models.CharField(max_length=16, choices=Kind.choices)
    title = models.TextField()
    request = models.JSONField(default=dict)
    state = models.JSONField(default=dict, blank=True, help_text="The work done so far, from which a run resumes.")
    status = models.CharField(max_length=16, choices=Status.choices, default=Status.QUEUED)
    message = models.TextField(blank=True, help_text="What it is doing, or why it ended.")
    tokens = models.PositiveBigIntegerField(default=0)
    started_by = models.TextField()
    starter_key = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    heartbeat_at = models.DateTimeField(null=True, blank=True)
    stop_requested = models.BooleanField(default=False)
    # Rises with each resume, so that a worker which was taken for dead can no longer write.
    attempt = models.PositiveIntegerField(default=1)

    class Meta:
        indexes = [models.Index(fields=["project", "kind", "run_id"], name="runs_by_project")]

    def __str__(self) -> str:
        return self.title

    @property
    def active(self) -> bool:
        return self.status in self.ACTIVE

    @property
    def resumable(self) -> bool:
        return self.status in self.RESUMABLE
