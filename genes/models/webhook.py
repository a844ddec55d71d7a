from urllib.parse import urlsplit

from django.db import models
from django.utils import timezone

from skills.models import Project
from skills.models.base import id_field


class Topic(models.TextChoices):
    WAITING = "revision.waiting", "A revision waits for review"
    SELECTED = "revision.selected", "A revision is selected"
    ROLLED_BACK = "revision.rolled_back", "A skill is rolled back"
    SYNC_FAILED = "sync.failed", "A sync fails"


class Webhook(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="webhooks")
    url = models.TextField()
    secret = models.TextField()
    topics = models.JSONField(default=list)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        """The rest of the URL is often a credential, as it is for Slack."""
        return urlsplit(self.url).netloc


class WebhookDelivery(models.Model):
    class State(models.TextChoices):
        PENDING = "pending"
        DELIVERED = "delivered"
        FAILED = "failed"

    id = id_field()
    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    topic = models.TextField()
    state = models.CharField(max_length=16, choices=State.choices, default=State.PENDING)
    attempts = models.PositiveSmallIntegerField(default=0)
    outcome = models.TextField(blank=True, help_text="What the last attempt met.")
    created_at = models.DateTimeField(default=timezone.now)
    payload = models.JSONField()

    class Meta:
        verbose_name_plural = "webhook deliveries"

    def __str__(self) -> str:
        return f"{self.topic} to {self.webhook}"
