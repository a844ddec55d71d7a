from django.db import models
from django.utils import timezone
from django.utils.crypto import salted_hmac

from skills.models.base import id_field
from skills.models.project import Project


class Feed(models.Model):
    """A project's read-only address for `npx skills add`, which cannot send a token. Deleting the row revokes it."""

    id = id_field()
    project = models.OneToOneField(Project, models.CASCADE, related_name="feed")
    created_by = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Feed of {self.project}"

    def get_absolute_url(self) -> str:
        # Given exactly two segments, the client takes them for a GitHub repository and sends them to GitHub.
        return f"/feeds/{self.pk}/{self.secret}"

    @property
    def secret(self) -> str:
        """Derived from the server's key, so that a copy of the database does not hold the address."""
        return salted_hmac("skillgene.feed", self.pk, algorithm="sha256").hexdigest()[:32]
