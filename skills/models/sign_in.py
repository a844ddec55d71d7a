from django.db import models
from django.utils import timezone


class SignInAttempt(models.Model):
    """A recent try at a password that has not succeeded, counted against one limit."""

    key = models.CharField(max_length=64, db_index=True, help_text="A keyed hash of the name and the address.")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return self.key
