from django.db import models
from django.utils import timezone

from skills.models.project import Project


class Repository(models.Model):
    project = models.ForeignKey(Project, models.PROTECT, related_name="repositories")
    source = models.TextField()
    branch = models.TextField(blank=True)
    last_commit = models.TextField(blank=True)
    last_synced_at = models.DateTimeField(null=True, blank=True)
    last_error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        verbose_name_plural = "repositories"

    def __str__(self) -> str:
        return self.source
