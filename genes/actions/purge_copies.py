"""Erases what was copied from a purged file: text from its frontmatter, and the output of runs that read it."""

import json
from collections.abc import Collection, Sequence

from django.db.models import Q

from genes.models import GeneEvaluation, GeneRevision, Run
from genes.sync.purged import PURGED, gaps_only
from skills.triggers import rewriting


def erase_copies(revisions: Sequence[GeneRevision], sha256: str) -> int:
    """`revisions` hold the file, and their genes are locked. Returns the number of rows that changed."""
    genes, ids = {revision.gene_id for revision in revisions}, {revision.pk for revision in revisions}
    with rewriting(GeneRevision, GeneEvaluation):
        described = [each for each in revisions if (main := each.snapshot.main) and main.sha256 == sha256]
        changed = sum(map(_erase_frontmatter, described))
        runs = [run for run in Run.objects.filter(gene__in=genes).iterator(10) if _mentions(run, ids)]
        # The model words a round's reason from the output that it saw.
        rounds = GeneRevision.objects.filter(gene__in=genes, trial=True).exclude(mutation_reason=PURGED)
        worded = [pk for pk in rounds.values_list("pk", flat=True) if any(_mentions(run, [pk]) for run in runs)]
        changed += rounds.filter(pk__in=worded).update(mutation_reason=PURGED)
        run_ids = [run.pk for run in runs]
        measured = Q(revision__in=ids) | Q(result_json__run_id__in=run_ids)
        results = GeneEvaluation.objects.filter(measured, gene__in=genes).exclude(result_summary=PURGED, result_json={})
        changed += results.update(result_summary=PURGED, result_json={})
    # A run that is under way finds its row gone, and stops without recording anything.
    return changed + Run.objects.filter(pk__in=run_ids).delete()[0]


def _erase_frontmatter(revision: GeneRevision) -> int:
    bare = {"name": revision.skill_slug, "description": "", "metadata": {}, "warnings": gaps_only(revision.warnings)}
    return GeneRevision.objects.filter(pk=revision.pk).exclude(**bare).update(**bare)


def _mentions(run: Run, revision_ids: Collection[str]) -> bool:
    stored = json.dumps([run.request, run.state])
    return any(revision_id in stored for revision_id in revision_ids)
