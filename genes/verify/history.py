"""Revisions, evaluations and selections fit their genes and each other."""

from collections.abc import Iterator

from django.db.models import Exists, F, OuterRef, Q

from genes.evidence.latest import SAME
from genes.models import GeneEdge, GeneEvaluation, GeneRevision, GeneSelection
from genes.verify.base import broken, differs
from skills.sql import run_sql

# A sound row is on both sides: as it is kept, and as it follows from the evaluations.
_MISCOUNTED = f"""SELECT DISTINCT revision_id FROM (
        SELECT gene_id, revision_id, evaluation_id, first_id, ever_failed, 1 AS side FROM genes_latestresult
        UNION ALL SELECT gene_id, revision_id, evaluation_id, first_id, failures > 0, -1 FROM (
            SELECT gene_id, revision_id, evaluation_id, MIN(evaluation_id) OVER same AS first_id,
                SUM(CASE WHEN NOT passed THEN 1 ELSE 0 END) OVER same AS failures, LEAD(1) OVER same AS replaced
            FROM genes_geneevaluation result
            WHERE NOT EXISTS (SELECT 1 FROM genes_withdrawal WHERE evaluation_id = result.evaluation_id)
            WINDOW same AS (PARTITION BY {", ".join(SAME)} ORDER BY evaluated_at, evaluation_id)
        ) results WHERE replaced IS NULL
    ) sides GROUP BY revision_id, gene_id, evaluation_id, first_id, ever_failed HAVING SUM(side) <> 0"""


def check_revisions() -> Iterator[str]:
    before = GeneRevision.objects.filter(gene=OuterRef("gene"), version=OuterRef("version") - 1)
    has_parent = Q(parent_revision__isnull=False)
    rules = {
        "the version before it is missing": ~Q(version=1) & ~Exists(before),
        "its parent belongs to another gene": has_parent & differs("parent_revision__gene", "gene"),
        "its parent is not older than it": Q(parent_revision__version__gte=F("version")),
        "its skill is not its gene's": differs("skill", "gene__skill") | differs("skill_slug", "gene__skill_slug"),
    }
    yield from broken(GeneRevision.objects.all(), "Revision {} ({} v{})", ["pk", "skill_slug", "version"], rules)
    backwards = Q(parent_revision__gene=F("child_revision__gene")) & Q(
        parent_revision__version__gte=F("child_revision__version")
    )
    yield from broken(GeneEdge.objects.all(), "Edge {}", ["pk"], {"its parent is not older than its child": backwards})


def check_evaluations() -> Iterator[str]:
    rules = {"its revision belongs to another gene": differs("revision__gene", "gene")}
    return broken(GeneEvaluation.objects.all(), "Evaluation {}", ["pk"], rules)


def check_latest_results() -> Iterator[str]:
    for (revision_id,) in run_sql(_MISCOUNTED):
        yield f"Revision {revision_id}: its latest results do not follow from its evaluations."


def check_selections() -> Iterator[str]:
    rules = {
        "its revision belongs to another gene": differs("selected_revision__gene", "gene"),
        "its revision is unusable": ~Q(selected_revision__problem=""),
        "its project is not its gene's": ~Q(project=F("gene__project")),
        "it returns to another gene's selection": Q(returns_to__isnull=False) & differs("returns_to__gene", "gene"),
        "it is active, but its gene points elsewhere": Q(active=True) & differs("gene__selection", "pk"),
        "it does not say who decided and why": Q(reason="") | Q(selected_by=""),
    }
    return broken(GeneSelection.objects.all(), "Selection {} ({})", ["pk", "gene__skill_slug"], rules)
