from typing import Any

from django.db import models


class FoldedSlug(models.TextField):
    """The row's slug without its case, filled in when the row is stored. SQLite itself can fold only ASCII."""

    def pre_save(self, model_instance: Any, add: bool) -> str:
        return str(model_instance.slug).casefold()
