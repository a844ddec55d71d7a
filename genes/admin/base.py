from django.db.models import QuerySet, TextField

from genes.models import Gene
from skills.admin.base import TableAdmin
from skills.admin.columns import path_to
from skills.models import Project


class GeneTableAdmin(TableAdmin):
    """For a table whose rows belong to a gene."""

    search_help_text = "An id or a skill's slug is found at once. Other words, or a slug in quotes, search the text."
    gene_path = ""

    def named(self, rows: QuerySet, term: str) -> QuerySet | None:
        genes = Gene.objects.filter(project__in=Project.objects.all(), skill_slug=term)
        if ids := list(genes.values_list("pk", flat=True)):
            return rows.filter(**{f"{self.gene_path or path_to(Gene, self.model)}__in": ids})
        has_text_id = isinstance(getattr(self.opts.pk, "target_field", self.opts.pk), TextField)
        return found if has_text_id and (found := rows.filter(pk=term)).exists() else None
