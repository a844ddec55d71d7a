"""Importing this completes the admin site: a table without an admin of its own gets the read-only one."""

from django.apps import apps

from genes.admin import content, history, live, repositories
from genes.admin.base import GeneTableAdmin
from genes.models import Gene
from skills.admin import site
from skills.admin.base import register_the_rest
from skills.admin.columns import path_to

__all__ = ["content", "history", "live", "repositories", "site"]

register_the_rest((model for model in apps.get_models() if path_to(Gene, model)), GeneTableAdmin)
for label in ("skills", "genes", "django_tasks_database"):
    register_the_rest(apps.get_app_config(label).get_models())
