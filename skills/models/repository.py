from datetime import timedelta

from django.db import models
from django.utils import timezone
from django_tasks_db.models import DBTaskResult

from skills.git.lock import is_syncing
from skills.models.project import Project

# Covers the moments in which a scan that has started does not hold the sync lock yet, or no longer does.
SCAN_GRACE = timedelta(seconds=5)


class Repository(models.Model):
    """A git repository that a project syncs."""

    class Scan(models.TextChoices):
        IDLE = "idle"
        QUEUED = "queued"
        RUNNING = "running"

    project = models.ForeignKey(Project, models.PROTECT, related_name="repositories")
    source = models.TextField(help_text="A path or URL, without any password.")
    identity = models.TextField(help_text="The same for every spelling of the source.")
    branch = models.TextField(blank=True, help_text="Empty follows HEAD.")
    include = models.JSONField(default=list, blank=True)
    exclude = models.JSONField(default=list, blank=True)
    credential = models.TextField(blank=True, help_text="The name of a secret that is held elsewhere.")
    trusted = models.BooleanField(default=False, help_text="An operator connected it: it may use the server's access.")
    connected = models.BooleanField(default=True, help_text="A disconnected repository keeps its skills.")

    # Fixed at connection.
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    connected_by = models.TextField(blank=True)
    connector_key = models.TextField(blank=True)
    connected_commit = models.TextField(blank=True)
    adopt = models.BooleanField(default=False, help_text="Whether the skills at the connected commit go live.")

    # Where syncing stands.
    adoption_done = models.BooleanField(default=False)
    last_commit = models.TextField(blank=True)
    read_with = models.TextField(
        blank=True, help_text="Marks the patterns and limits of the last sync. Empty while one is partly stored."
    )
    last_synced_at = models.DateTimeField(null=True, blank=True, help_text="The last sync that succeeded.")
    unannounced_since = models.TextField(
        blank=True, default="", help_text="Its revisions with a later id than this have yet to be sent to webhooks."
    )
    last_error = models.TextField(blank=True)
    warnings = models.JSONField(default=list, blank=True)

    # "Scan now".
    scan_state = models.CharField(max_length=16, choices=Scan.choices, default=Scan.IDLE)
    scan_updated_at = models.DateTimeField(null=True, blank=True)
    scan_done = models.PositiveIntegerField(default=0)
    scan_total = models.PositiveIntegerField(default=0, help_text="0 until the history has been read.")
    scan_result = models.JSONField(default=dict, blank=True, help_text="As one item of `sync_skills --json`.")

    class Meta:
        verbose_name_plural = "repositories"
        constraints = [models.UniqueConstraint(fields=["project", "identity"], name="one_connection_per_source")]

    def __str__(self) -> str:
        return self.source

    @property
    def name(self) -> str:
        return self.source.replace(":", "/").rpartition("/")[2].removesuffix(".git").removesuffix(".bundle")

    @property
    def adoption_pending(self) -> bool:
        return self.adopt and bool(self.connected_commit) and not self.adoption_done

    @property
    def is_scanning(self) -> bool:
        """`scan_state` outlives a worker that is killed, so this also asks the job queue or the sync lock."""
        if self.scan_state == self.Scan.IDLE or not self.scan_updated_at:
            return False
        if self.scan_state == self.Scan.QUEUED:
            jobs = DBTaskResult.objects.filter(task_path__endswith=".scan_repository", args_kwargs__args=[self.pk])
            return bool((jobs.ready() | jobs.running().filter(started_at__gt=timezone.now() - SCAN_GRACE)).exists())
        return timezone.now() - self.scan_updated_at < SCAN_GRACE or is_syncing(self.pk)
