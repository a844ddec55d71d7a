from django.db import models

from genes.models.gene import Gene
from skills.models import Project


class SearchText(models.Model):
    """A skill's distinct words, case-folded. Derived: the next search rebuilds it unless its gene is `in_search`."""

    gene = models.OneToOneField(Gene, models.CASCADE, primary_key=True, related_name="search_text")
    # Each column includes the one before it.
    in_name = models.TextField()
    in_description = models.TextField()
    in_content = models.TextField()

    def __str__(self) -> str:
        return self.gene_id


class SearchSummary(models.Model):
    """The little that a search reads of every skill: an index of SearchText, in rows too long for a database's own."""

    text = models.OneToOneField(SearchText, models.CASCADE, primary_key=True, related_name="summary")
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    signature = models.BinaryField(help_text="Of all its words; see genes.signatures.")
    in_name = models.TextField()
    in_description = models.TextField()

    class Meta:
        verbose_name_plural = "search summaries"

    def __str__(self) -> str:
        return self.text_id
