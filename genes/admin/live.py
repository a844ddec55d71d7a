from django.contrib import admin

from genes.admin.actions import ON_SKILLS
from genes.admin.base import GeneTableAdmin
from genes.models import Gene, SearchText, SheetPart
from skills.admin import site
from skills.admin.base import TableAdmin
from skills.models import Skill


@admin.register(Skill, site=site)
class SkillAdmin(GeneTableAdmin):
    columns = ["project", "source", "path", "enabled", "archived", "updated_at"]
    search_fields = ["slug", "name", "description", "path"]
    gene_path = "gene"
    actions = ON_SKILLS


@admin.register(Gene, site=site)
class GeneAdmin(GeneTableAdmin):
    columns = ["project", "status", "owner", "live_revision", "waiting_revision", "updated_at"]
    search_fields = ["skill_slug", "name", "owner"]
    gene_path = "pk"
    list_filter = ["project", "status", ("waiting_revision", admin.EmptyFieldListFilter), "updated_at"]
    actions = ON_SKILLS


@admin.register(SearchText, site=site)
class SearchTextAdmin(GeneTableAdmin):
    columns = ["in_name"]
    search_fields = ["pk__exact"]
    search_help_text = "A skill's slug."


@admin.register(SheetPart, site=site)
class SheetPartAdmin(TableAdmin):
    search_fields = ["project__slug__exact"]
    search_help_text = "A project's slug."
