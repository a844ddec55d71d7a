from django.db import models

from genes.models.gene import Gene
from skills.models import Project


class SearchText(models.Model):
    """A skill's distinct words, case-folded. Derived: the next search rebuilds it unless its gene is `in_search`."""

    gene = models.OneToOneField(Gene, models.CASCADE, primary_key=True, related_name="search_text")
    in_content = models.TextField()

    def __str__(self) -> str:
        return self.gene_id


class SearchSummary(models.Model):
    """The little that a search reads of every skill."""

    text = models.OneToOneField(SearchText, models.CASCADE, primary_key=True, related_name="summary")
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    signature = models.BinaryField(help_text="Of all its words; see genes.signatures.")
    # The description's words include the name's, and the text's include both.
    in_name = models.TextField()
    in_description = models.TextField()

    class Meta:
        verbose_name_plural = "search summaries"

    def __str__(self) -> str:
        return self.text_id
