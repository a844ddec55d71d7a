"""The two decisions that a reviewer can hand to a gene's policy."""

from contextlib import suppress

from genes.actions.rollback import rollback, rollback_target
from genes.actions.select import select
from genes.evidence.automatic import MACHINE, outlook
from genes.evidence.grounds import recommended
from genes.evidence.guard import guard_cause
from genes.evidence.ledger import fresh_ledger
from genes.evidence.rules import Rules
from genes.models import Gene
from skills.access import Actor, Role
from skills.errors import Refused


def automate(gene: Gene, rules: Rules) -> None:
    """Take at most one step on a locked gene. If the step is refused, what prompted it still stands."""
    with suppress(Refused):
        if not (rules.guard and _guard(gene, rules)) and rules.automatic:
            _select(gene, rules)


def _guard(gene: Gene, rules: Rules) -> bool:
    target = rollback_target(gene)
    if not target or not (cause := guard_cause(gene, rules, target.selected_revision)):
        return False
    actor = Actor("Guard", MACHINE, Role.REVIEWER, gene.project_id)
    reason = f"{gene.live_revision} {cause.failure}, on {rules.suite} (evaluation {cause.evaluation_id})."
    rollback(gene=gene, reason=reason, actor=actor, expected_selection_id=gene.selection_id)
    return True


def _select(gene: Gene, rules: Rules) -> None:
    state = outlook(gene, fresh_ledger(gene))
    if state.challenger and state.ready:
        select(
            gene=gene,
            revision=state.challenger,
            policy=rules.policy,
            reason=state.recommendation.summary,
            actor=Actor("Automatic selection", MACHINE, Role.REVIEWER, gene.project_id),
            grounds={**recommended(state.recommendation), "conditions": {c.name: c.detail for c in state.conditions}},
        )
