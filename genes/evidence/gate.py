"""The gate: selecting needs a passing evaluation on the deciding suite."""

from genes.evidence.ledger import Ledger, fresh_ledger, load_results
from genes.evidence.people import identities
from genes.evidence.rules import Rules, Suite, load_rules
from genes.evidence.standings import Result, tally
from genes.models import Gene, GeneRevision


def gate_refusal(gene: Gene, revision: GeneRevision) -> str:
    """Why the gate keeps this revision from going live; blank if it does not."""
    rules = load_rules(gene.pk)
    if not rules.gated or revision.pk == gene.live_revision_id:
        return ""
    return refusal_on(rules.fixed_suite or fresh_ledger(gene).suite, rules, revision)


def shown_refusal(ledger: Ledger, revision: GeneRevision) -> str:
    """The same, for a page that has the ledger at hand."""
    closed = ledger.rules.gated and revision.pk != ledger.live_id
    return refusal_on(ledger.suite, ledger.rules, revision) if closed else ""


def refusal_on(suite: Suite | None, rules: Rules, revision: GeneRevision) -> str:
    if not suite:
        return f"The gate needs a passing evaluation{_source(rules)}, and v{revision.version} has none."
    results = [each for each in load_results("revision_id", [revision.pk]) if rules.counts(each.submitter_key)]
    why = _lacks(suite, rules, results) or _overruled(suite, rules, results, revision.author_key)
    return why and f"The gate needs a passing evaluation on {suite}, and v{revision.version} {why}."


def _source(rules: Rules) -> str:
    return " from a trusted submitter" if rules.trusted else ""


def _lacks(suite: Suite, rules: Rules, results: list[Result]) -> str:
    if failure := _failure(suite, rules, results):
        return failure
    standing = next(iter(tally(results).get(suite.dataset, {}).values()), None)
    if not standing or not (primary := standing.latest.get(suite.metric_name)):
        return f"has no result for {suite.metric_name} there{_source(rules)}"
    return "" if primary.passed else f"has no pass or fail for {suite.metric_name}"


def _overruled(suite: Suite, rules: Rules, results: list[Result], author_key: str) -> str:
    """An author's own pass does not erase a failure that someone else measured."""
    if not any(result.passed is False for result in results):
        return ""
    who = identities({author_key, *(result.submitter_key for result in results)})
    others = [result for result in results if who[result.submitter_key].isdisjoint(who[author_key])]
    failure = _failure(suite, rules, others)
    return failure and f"{failure}; only its own author has measured a pass since"


def _failure(suite: Suite, rules: Rules, results: list[Result]) -> str:
    """Until a reviewer pins the suite, a failure on any counts: else whoever reported first would choose the test."""
    for dataset, table in tally(results).items():
        for standing in table.values():
            if standing.failed and dataset == suite.dataset:
                return standing.failed.failure
            if standing.failed and not rules.pinned:
                return f"failed on {Suite(*dataset, '')}, which counts too until a reviewer pins the deciding suite"
    return ""
