from typing import Any

from django.core.management.base import CommandError
from django.template.defaultfilters import pluralize
from tqdm import tqdm

from genes.models import GeneEvaluation, GeneRevision, GeneSelection
from genes.verify import CHECKS, find_faults
from skills.commands import SkillgeneCommand
from skills.models import Blob, Skill

COUNTED = {
    "skill": Skill,
    "revision": GeneRevision,
    "blob": Blob,
    "evaluation": GeneEvaluation,
    "selection": GeneSelection,
}


class Command(SkillgeneCommand):
    help = "Rehash all content and check every invariant. Exits with 1 on any fault."

    def run(self, **options: Any) -> None:
        faults = 0
        with tqdm(total=len(CHECKS), disable=None, leave=False, bar_format="{desc} {bar} {n}/{total}") as progress:

            def advance(name: str) -> None:
                progress.n = list(CHECKS).index(name)
                progress.set_description_str(f"Checking {name}")

            for fault in find_faults(advance):
                faults += 1
                progress.clear()
                self.stdout.write(fault)
        if faults:
            raise CommandError(f"Found {faults:,} fault{pluralize(faults)}.")
        counts = {noun: model._default_manager.count() for noun, model in COUNTED.items()}
        self.stdout.write(f"No faults in {', '.join(f'{n:,} {noun}{pluralize(n)}' for noun, n in counts.items())}.")
