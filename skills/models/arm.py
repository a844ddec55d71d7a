from django.db import models

from skills.models.content import Snapshot
from skills.models.skill import Skill


class Arm(models.Model):
    """What a share of a skill's subjects gets in place of its live columns. It exists while its experiment runs."""

    skill = models.ForeignKey(Skill, models.PROTECT, related_name="arms", db_index=False)
    experiment_id = models.TextField()
    position = models.PositiveIntegerField()
    weight = models.FloatField()
    snapshot = models.ForeignKey(Snapshot, models.PROTECT, related_name="+")
    name = models.TextField()
    description = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["skill", "position"], name="one_arm_per_position")]

    def __str__(self) -> str:
        return f"an experiment on {self.skill}"
