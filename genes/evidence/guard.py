"""Whether the guard would roll back now. genes.actions.automate acts on it."""

from genes.evidence.automatic import measured_before
from genes.evidence.ledger import ROLLED_BACK, load_entries, load_results
from genes.evidence.rules import Rules
from genes.evidence.standings import Result, Standing, tally
from genes.models import Gene, GeneRevision


def guard_cause(gene: Gene, rules: Rules, target: GeneRevision) -> Result | None:
    """The result for which the live revision should be rolled back to `target`."""
    if not (rules.suite and gene.selection and gene.live_revision_id):
        return None
    live, dataset = gene.live_revision_id, rules.suite.dataset
    trusted = [each for each in load_results("revision_id", [live, target.pk]) if each.submitter_key in rules.trusted]
    now = tally(trusted).get(dataset, {})
    if not now.get(live, Standing()).failed or now.get(target.pk, Standing()).failed or _was_undone(gene, target):
        return None
    # Whoever selected it while it was failing a metric has already weighed that.
    earlier = measured_before(gene, rules, gene.selection).filter(revision=live).order_by("evaluated_at", "pk")
    accepted = {name for name, passed in dict(earlier.values_list("metric_name", "passed")).items() if passed is False}
    failures = (result for name, result in now[live].latest.items() if result.passed is False and name not in accepted)
    return next((result for result in failures if (result.sample_count or 0) >= rules.min_samples), None)


def _was_undone(gene: Gene, revision: GeneRevision) -> bool:
    return any(each.revision_id == revision.pk and each.bar == ROLLED_BACK for each in load_entries([gene.pk])[gene.pk])
