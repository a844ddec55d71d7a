from django.apps import AppConfig
from django.db.models.signals import post_migrate


class SkillsConfig(AppConfig):
    name = "skills"

    def ready(self) -> None:
        from skills.triggers import install_triggers

        post_migrate.connect(install_triggers, sender=self)
