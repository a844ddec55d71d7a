from django.db import models

from genes.models.gene import Gene


class SearchText(models.Model):
    """A skill's distinct words, case-folded. Derived: a missing or outdated row is rebuilt by the next search."""

    gene = models.OneToOneField(Gene, models.CASCADE, primary_key=True, related_name="search_text")
    state = models.TextField(help_text="Marks the revisions that were read.")
    # Each column includes the one before it.
    in_name = models.TextField()
    in_description = models.TextField()
    in_content = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["gene", "state"], name="search_states")]

    def __str__(self) -> str:
        return self.gene_id
