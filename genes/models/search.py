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


class SheetPart(models.Model):
    """A part of the index of a project's SearchText, as genes.signatures lays it out."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    sheet = models.PositiveIntegerField()
    part = models.PositiveIntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "part", "sheet"], name="one_row_per_sheet_part")]

    def __str__(self) -> str:
        return f"Sheet {self.sheet}, part {self.part}"
