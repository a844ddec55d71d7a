from django.contrib import admin

from genes.admin.actions import ON_SKILLS
from genes.models import Gene, SearchText
from skills.admin import site
from skills.admin.base import TableAdmin
from skills.models import Skill


@admin.register(Skill, site=site)
class SkillAdmin(TableAdmin):
    columns = ["project", "source", "path", "enabled", "archived", "updated_at"]
    search_fields = ["id__exact", "slug", "name", "description", "path"]
    actions = ON_SKILLS


@admin.register(Gene, site=site)
class GeneAdmin(TableAdmin):
    columns = ["project", "status", "owner", "live_revision", "waiting_revision", "updated_at"]
    search_fields = ["gene_id__exact", "skill_slug", "name", "owner"]
    list_filter = ["project", "status", ("waiting_revision", admin.EmptyFieldListFilter), "updated_at"]
    actions = ON_SKILLS


@admin.register(SearchText, site=site)
class SearchTextAdmin(TableAdmin):
    columns = ["in_name"]
    search_fields = ["gene__skill_slug__exact"]
    search_help_text = "A skill's slug."
