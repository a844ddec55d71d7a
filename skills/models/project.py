import uuid

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from skills.access import Role


class Project(models.Model):
    project_uuid = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    slug = models.SlugField(max_length=64, unique=True, allow_unicode=True)
    name = models.CharField(max_length=200)
    is_sample = models.BooleanField(default=False)
    manual_edit_auto_select = models.BooleanField(default=False)
    require_evaluation = models.BooleanField(default=False, help_text="Selecting needs a passing evaluation.")
    decisions = models.PositiveBigIntegerField(
        default=0, editable=False, help_text="Rises whenever what agents read changes; caches are keyed by it."
    )
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        ordering = ["slug"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("skills", args=[self.slug])


class Member(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="members")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=16, choices=Role.choices)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_per_project")]

    def __str__(self) -> str:
        return f"{self.user} ({self.role})"
