from collections import Counter
from datetime import datetime
from functools import lru_cache
from typing import Any

from django import template

from genes.evidence.cache import ledger_of
from genes.evidence.cases import Case, changed_cases, failure_classes, read_cases
from genes.evidence.chart import draw
from genes.evidence.compare import compare
from genes.evidence.gate import shown_refusal
from genes.evidence.standings import Standing
from genes.models import Gene, GeneEvaluation, GeneRevision

register = template.Library()

MOST_CASES = 50
MOST_CLASSES = 8
MESSAGE_LENGTH = 300


def _shared(context: template.Context, old: GeneRevision | None, new: GeneRevision) -> dict[str, Any]:
    gene = context.get("gene")
    gene = gene if isinstance(gene, Gene) and gene.pk == new.gene_id else new.gene
    ledger = ledger_of(gene)
    suite = ledger.suite_for(new.pk)
    table = ledger.table(suite)
    return {
        **{name: context.get(name) for name in ("project", "actor", "csrf_token")},
        **{"gene": gene, "old": old, "new": new, "ledger": ledger, "rules": ledger.rules, "suite": suite},
        "standing": table.get(new.pk),
        "baseline": table.get(old.pk) if old else None,
        "advice": ledger.recommend(),
    }


@register.inclusion_tag("evidence/panel.html", takes_context=True)
def evidence_panel(
    context: template.Context, old: GeneRevision | None, new: GeneRevision, deciding: bool = False
) -> dict[str, Any]:
    """The verdicts and the recommendation. A page that is `deciding` has its own form, and says what the gate says."""
    shared = _shared(context, old, new)
    if standing := shared["standing"]:
        shared["rows"] = compare(standing, shared["baseline"] or Standing(), shared["suite"].metric_name)
    shared["in_tab"] = context.get("tab") == "evolution"
    return {**shared, "deciding": deciding, "objection": "" if deciding else shown_refusal(shared["ledger"], new)}


@register.inclusion_tag("evidence/details.html", takes_context=True)
def evidence_details(context: template.Context, old: GeneRevision | None, new: GeneRevision) -> dict[str, Any]:
    """The chart, the cases that changed, and the parts that load when they are opened."""
    shared = _shared(context, old, new)
    ledger, suite = shared["ledger"], shared["suite"]
    scores = [
        (ledger.entries[revision_id].version, standing.latest[suite.metric_name])
        for revision_id, standing in ledger.table(suite).items()
        if suite.metric_name in standing.latest and revision_id in ledger.entries
    ]
    if scores:
        marked = (new.pk, old and old.pk, ledger.live_id, shared["advice"].pick and shared["advice"].pick.revision_id)
        shared["chart"] = draw(scores, keep={ledger.entries[pk].version for pk in marked if pk in ledger.entries})
    if shared["standing"]:
        ids = (_primary_id(shared[side], suite.metric_name) for side in ("baseline", "standing"))
        shared |= _cases(shared["gene"].updated_at, *ids)
    return shared


def _primary_id(standing: Standing | None, metric_name: str) -> str:
    return result.evaluation_id if standing and (result := standing.latest.get(metric_name)) else ""


@lru_cache(maxsize=128)
def _cases(_changed_at: datetime, old_id: str, new_id: str) -> dict[str, Any]:
    """Details may take megabytes to read. Only a purge changes them, and it moves the gene's `updated_at`."""
    details = dict(GeneEvaluation.objects.filter(pk__in=[old_id, new_id]).values_list("pk", "result_json"))
    old, new = details.get(old_id), details.get(new_id)
    changes = changed_cases(old, new)
    changed = {case.name for case in changes.failing}
    others = list({c.name: c for c in read_cases(new) if not c.passed and c.name not in changed}.values())
    groups = (
        ("Newly failing", "bad", changes.failing),
        ("Newly passing", "ok", changes.passing),
        ("No longer run", "warn", changes.missing),
        ("Also failing" if changed else "Failing", "", others),
    )
    return {
        "case_groups": [(title, tone, len(cases), _cut(cases)) for title, tone, cases in groups if cases],
        "classes": _classes(failure_classes(old), failure_classes(new)),
    }


def _cut(cases: list[Case]) -> list[Case]:
    return [
        Case(c.name[:MESSAGE_LENGTH], c.passed, c.failure_class[:60], c.message[:MESSAGE_LENGTH])
        for c in cases[:MOST_CASES]
    ]


def _classes(old: Counter[str], new: Counter[str]) -> list[tuple[str, int, int | None, int]]:
    """Each class, its count now and before, and the length of its bar in percent."""
    names = sorted(new | old, key=lambda name: (-new[name], -old[name], name))[:MOST_CLASSES] if new else []
    most = max(new.values(), default=1)
    return [(name[:MESSAGE_LENGTH], new[name], old[name] if old else None, 100 * new[name] // most) for name in names]
