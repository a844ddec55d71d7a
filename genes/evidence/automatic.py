"""Whether automatic selection would act now, and if not, why. genes.actions.automate acts on it."""

from collections.abc import Collection
from typing import NamedTuple

from django.db.models import QuerySet

from genes.evidence.cases import failure_classes
from genes.evidence.gate import refusal_on
from genes.evidence.ledger import Ledger
from genes.evidence.metrics import SUCCESS
from genes.evidence.people import identities
from genes.evidence.policies import Recommendation
from genes.evidence.rules import Rules
from genes.evidence.standings import Entry, Result, Standing
from genes.lineage import load_parents
from genes.models import Gene, GeneEvaluation, GeneRevision, GeneSelection

MACHINE = "automatic"  # The key under which automatic selection and the guard act.


class Condition(NamedTuple):
    name: str
    met: bool
    detail: str


class Outlook(NamedTuple):
    recommendation: Recommendation
    challenger: GeneRevision | None  # The pick, unless it is live.
    conditions: list[Condition]

    @property
    def ready(self) -> bool:
        return all(condition.met for condition in self.conditions)


def outlook(gene: Gene, evidence: Ledger) -> Outlook:
    rules = evidence.rules
    ledger, doubt = _remembered_contest(gene, evidence)
    recommendation = ledger.recommend()
    pick = recommendation.pick
    challenger = gene.revisions.get(pk=pick.revision_id) if pick and pick.revision_id != gene.live_revision_id else None
    if challenger:
        standing = ledger.table(ledger.suite)[challenger.pk]
        about_pick = [_data(gene, ledger, challenger, doubt), _samples(ledger, standing), _classified(standing)]
    else:
        none = f"v{pick.version} is live and still the best." if pick else recommendation.summary
        about_pick = [
            Condition("Evaluation data", False, none if rules.trusted else "No submitter is trusted yet."),
            Condition("Enough samples", False, f"A new pick needs at least {rules.min_samples:,}."),
            Condition("Failures classified", False, "A new pick needs a class for each failure."),
        ]
    return Outlook(recommendation, challenger, [*about_pick, _way_back(gene), _audit(rules)])


def _remembered_contest(gene: Gene, evidence: Ledger) -> tuple[Ledger, str]:
    """Only who is behind each key can change while a ledger stays current."""
    rules = evidence.rules
    if not rules.trusted:
        return Ledger(rules, [], [], gene.live_revision_id), ""
    who = identities({*rules.trusted, *(entry.author_key for entry in evidence.entries.values())})
    if (people := frozenset((key, *sorted(same)) for key, same in who.items())) not in evidence.contests:
        evidence.contests[people] = _contest(gene, evidence, who)
    return evidence.contests[people]


def _contest(gene: Gene, evidence: Ledger, who: dict[str, set[str]]) -> tuple[Ledger, str]:
    """The trusted, independent results, and any doubt about the policy's pick on them."""
    rules, entries = evidence.rules, list(evidence.entries.values())
    results = [result for result in evidence.results if result.submitter_key in rules.trusted]
    authors: dict[str, set[str]] = {}
    for entry in entries:
        authors.setdefault(entry.content_hash, set()).update(who[entry.author_key])
    content = {entry.revision_id: entry.content_hash for entry in entries}

    def by_author(result: Result, revision_id: str) -> bool:
        return not who[result.submitter_key].isdisjoint(authors[content[revision_id]])

    # The live revision keeps its author's results: no score can put it anywhere but where it is.
    live = gene.live_revision_id
    fair = [each for each in results if each.revision_id == live or not by_author(each, each.revision_id)]
    own = {result.revision_id for result in results} - {result.revision_id for result in fair}
    entries = _barred(gene, rules, entries, own)
    ledger = Ledger(rules, entries, fair, live)
    pick = ledger.recommend().pick
    if pick and pick.revision_id != live:
        others = [each for each in fair if not by_author(each, pick.revision_id)]
        if len(others) < len(fair) and Ledger(rules, entries, others, live).recommend().pick != pick:
            return ledger, f"v{pick.version} wins only by its author's results for its rivals."
    return ledger, ""


def _barred(gene: Gene, rules: Rules, entries: list[Entry], self_evaluated: Collection[str]) -> list[Entry]:
    """Nothing goes live by itself twice, which rules out oscillation, or against what a person last decided."""
    was_live = set(gene.selections.values_list("selected_revision__snapshot", flat=True))
    passed_over: Collection[str] = ()
    heirs = {entry.version for entry in entries}
    if decision := gene.selections.exclude(selector_key=MACHINE).order_by("selected_at").last():
        passed_over = set(measured_before(gene, rules, decision).values_list("revision", flat=True))
        heirs = _heirs(gene, entries, decision.selected_revision)

    def bar(entry: Entry) -> str:
        bars = (
            (entry.content_hash in was_live, "this content has been live before"),
            (entry.revision_id in passed_over, "a person chose another revision after this one was evaluated"),
            (entry.version not in heirs, "does not descend from the revision that a person last chose"),
            (entry.revision_id in self_evaluated, "only its own author has evaluated it"),
        )
        return entry.bar or next((why for applies, why in bars if applies), "")

    return [
        entry if entry.revision_id == gene.live_revision_id else entry._replace(bar=bar(entry)) for entry in entries
    ]


def _heirs(gene: Gene, entries: list[Entry], chosen: GeneRevision) -> set[int]:
    heirs = {entry.version for entry in entries if entry.content_hash == chosen.content_hash}
    for version, parents in sorted(load_parents(gene).items()):
        if not heirs.isdisjoint(parents):
            heirs.add(version)
    return heirs


def measured_before(gene: Gene, rules: Rules, selection: GeneSelection) -> QuerySet[GeneEvaluation]:
    """The trusted results on the pinned suite that were measured before a selection."""
    ref, version = rules.suite.dataset if rules.suite else ("", "")
    on_suite = gene.evaluations.filter(dataset_ref=ref, dataset_version=version, withdrawal=None)
    return on_suite.filter(submitter_key__in=rules.trusted, evaluated_at__lte=selection.selected_at)


def _data(gene: Gene, ledger: Ledger, challenger: GeneRevision, doubt: str) -> Condition:
    table, name = ledger.table(ledger.suite), f"v{challenger.version}"
    live = table.get(gene.live_revision_id or "") or Standing()
    judged = {metric for metric, result in live.latest.items() if result.passed is not None}
    if missing := sorted(judged - set(table[challenger.pk].latest)):
        doubt = f"{name} has no result yet for {', '.join(missing)}, on which the live revision was judged."
    metric_name = ledger.suite.metric_name if ledger.suite else ""
    current = ledger.entries.get(gene.live_revision_id or "")
    if current and challenger.version < current.version and not live.is_measured(metric_name):
        doubt = f"v{current.version} is live and has no result, so nothing shows that going back to {name} is better."
    primary = table[challenger.pk].latest.get(metric_name)
    if not primary or not primary.passed:
        doubt = f"{name} has no pass on the primary metric."
    if not doubt and ledger.rules.gated:
        doubt = refusal_on(ledger.suite, ledger.rules, challenger)
    return Condition(
        "Evaluation data", not doubt, doubt or f"{name} passed, by a trusted submitter who did not write it."
    )


def _samples(ledger: Ledger, standing: Standing) -> Condition:
    primary = ledger.suite.metric_name if ledger.suite else ""
    sampled = [result for name, result in standing.latest.items() if name == primary or result.metric.is_rate]
    fewest, needed = min((result.sample_count or 0 for result in sampled), default=0), ledger.rules.min_samples
    return Condition("Enough samples", fewest >= needed, f"It has {fewest:,}, and needs at least {needed:,}.")


def _classified(standing: Standing) -> Condition:
    failures = {result.evaluation_id: _failures(result) for result in standing.latest.values()}
    rows = GeneEvaluation.objects.filter(pk__in=[pk for pk, count in failures.items() if count])
    left = sum(
        max(0, failures[pk] - failure_classes(details).total()) for pk, details in rows.values_list("pk", "result_json")
    )
    detail = f"Failures without a class in result_json.failure_classes: {left:,}." if left else "Each has its class."
    return Condition("Failures classified", not left, detail)


def _failures(result: Result) -> int:
    """Leaving `failure_count` out does not make the failures go away."""
    if result.failure_count is not None:
        return result.failure_count
    share = {SUCCESS: 1 - result.score, "failure_rate": result.score}.get(result.metric_name, 0)
    return round(share * (result.sample_count or 0))


def _way_back(gene: Gene) -> Condition:
    name = "A way back"
    if gene.status == Gene.Status.ARCHIVED or not (live := gene.live_revision):
        return Condition(name, False, "Nothing is live to roll back to; a person makes the first selection.")
    if gene.experiment_id:
        return Condition(name, False, "An experiment is running, which a selection would end for good.")
    return Condition(name, True, f"A rollback would return to v{live.version}.")


def _audit(rules: Rules) -> Condition:
    on = "A reviewer's switching it on is in the log, and each selection will be, with its evidence."
    return Condition("An audit record", rules.automatic, on if rules.automatic else "No reviewer has switched it on.")
