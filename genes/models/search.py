from django.db import models

from genes.models.gene import Gene


class SearchText(models.Model):
    """A skill's distinct words, case-folded. Derived: the next search rebuilds it unless its gene is `in_search`."""

    gene = models.OneToOneField(Gene, models.CASCADE, primary_key=True, related_name="search_text")
    # Each column includes the one before it.
    in_name = models.TextField()
    in_description = models.TextField()
    in_content = models.TextField()

    def __str__(self) -> str:
        return self.gene_id
