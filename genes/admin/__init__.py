"""Importing this completes the admin site: a table without an admin of its own gets the read-only one."""

from django.apps import apps

from genes.admin import content, history, live, repositories
from skills.admin import site
from skills.admin.base import register_the_rest

__all__ = ["content", "history", "live", "repositories", "site"]

for label in ("skills", "genes", "django_tasks_database"):
    register_the_rest(apps.get_app_config(label).get_models())
