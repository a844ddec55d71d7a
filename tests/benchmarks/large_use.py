"""Adds what agents and the model leave behind to a generated project: experiments, outcomes and runs."""

import random

from django.db import transaction
from tqdm import tqdm

from genes.actions.report_outcomes import MAX_OUTCOMES, Report
from genes.models import Run
from genes.verify.base import batches
from skills.bulk import insert_rows
from tests.experimenting import report, start, stop

EXPERIMENT_EVERY = 10


def use(genes, outcomes=50, experiments=0, runs=1):
    """The counts are per gene, and `experiments` have ended. One runs in every tenth gene."""
    genes = list(genes.select_related("live_revision", "waiting_revision").order_by("pk"))
    dice = random.Random(1)
    with transaction.atomic():
        for number, gene in enumerate(genes, 1):
            for _ in range(experiments):
                stop(start(gene.live_revision, gene.waiting_revision))
            if gene.waiting_revision and number % EXPERIMENT_EVERY == EXPERIMENT_EVERY - 1:
                start(gene.live_revision, gene.waiting_revision)
    reports = (_report(gene, number, dice) for gene in genes for number in range(outcomes))
    for batch in batches(tqdm(reports, "Outcomes", len(genes) * outcomes, disable=None, leave=False), MAX_OUTCOMES):
        report(genes[0], batch)
    insert_rows([_run(gene, kind) for gene in genes for kind in Run.Kind for _ in range(runs)])


def _report(gene, number, dice):
    revision = gene.waiting_revision if gene.waiting_revision and number % 2 else gene.live_revision
    about = (gene.skill_id, revision.content_hash, dice.random() < 0.8, f"user-{number}", f"call-{number}")
    return Report(*about, latency_ms=dice.uniform(200, 3000), cost=dice.random() / 100)


def _run(gene, kind):
    side = {"revision_id": gene.live_revision_id, "version": gene.live_revision.version}
    request = {"sides": {"candidate": side, "no_skill": {}}, "source": side, "tasks": [], "threshold": 1, "model": "m"}
    return Run(
        project_id=gene.project_id,
        gene_id=gene.pk,
        kind=kind,
        title=f"Improve {gene.skill_slug}",
        request=request if kind == Run.Kind.EVALUATE else {"goal": f"Improve {gene.skill_slug}"},
        status=Run.Status.STOPPED,
        message="Stopped before it began.",
        started_by="grace",
    )
