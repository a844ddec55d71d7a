"""Setting a gene's policy, and accepting what it recommends."""

from collections.abc import Collection
from typing import Any

from django.db import transaction

from genes.actions.automate import automate
from genes.actions.base import lock_gene, record
from genes.actions.select import require_unchanged, select
from genes.evidence.grounds import recommended
from genes.evidence.ledger import fresh_ledger
from genes.evidence.people import submitters
from genes.evidence.policies import MANUAL, POLICIES
from genes.evidence.rules import Rules, Suite, load_rules
from genes.models import Event, Gene, GeneRevision, GeneSelection
from genes.models.evaluation import MAX_COUNT, MAX_NAME_LENGTH, GenePolicy
from skills.access import Actor, Role
from skills.errors import Forbidden, Invalid, Stale
from skills.text import required, storable

SWITCHES = {"gate": "the gate", "automatic": "automatic selection", "guard": "the guard"}


def set_policy(*, gene: Gene, reason: str, actor: Actor, **changes: Any) -> Rules:
    """`changes` are Rules' `policy`, `suite` (None to unpin it), `min_samples`, `trusted` and the SWITCHES."""
    actor.require(Role.REVIEWER, gene.project_id)
    reason = required(reason)
    if "trusted" in changes:
        changes["trusted"] = frozenset(changes["trusted"])
    with transaction.atomic():
        gene = lock_gene(gene.pk)
        old = load_rules(gene.pk)
        new = old._replace(**changes)
        if "suite" in changes:
            # Left unpinned, a suite that the project's gate holds still stays where it is.
            new = new._replace(pinned=True) if new.suite else new._replace(pinned=False, suite=old.fixed_suite)
        _check(gene, new, known=old.trusted)
        if old.gate and not new.gate and not actor.has(Role.OWNER):
            raise Forbidden(f"Switching the gate off needs the owner role; yours is {actor.role}.")
        if said := _differences(old, new):
            _save(gene, new)
            data = {"before": describe_rules(old), "after": describe_rules(new)}
            record(Event.Kind.POLICY, gene, actor, f"{reason} ({'; '.join(said)})", data=data)
            automate(gene, new)
    return new


def describe_rules(rules: Rules) -> dict[str, Any]:
    plain = {name: getattr(rules, name) for name in ("policy", *SWITCHES, "min_samples")}
    return {
        **plain,
        "suite": rules.suite._asdict() if rules.suite and rules.pinned else None,
        "trusted": sorted(rules.trusted),
    }


def _check(gene: Gene, rules: Rules, known: Collection[str]) -> None:
    if rules.policy not in POLICIES:
        raise Invalid(f"policy: choose one of {', '.join(POLICIES)}.")
    if not 1 <= rules.min_samples <= MAX_COUNT:
        raise Invalid(f"min_samples: must be from 1 to {MAX_COUNT:,}.")
    if rules.suite:
        required(rules.suite.metric_name, "metric_name")
        for name, value in rules.suite._asdict().items():
            storable(value, name, MAX_NAME_LENGTH)
    if strangers := rules.trusted - submitters(gene.project_id, known).keys():
        raise Invalid(f"trusted: {min(strangers)!r} cannot record evaluations in this project.")
    for switch, name in SWITCHES.items():
        if getattr(rules, switch) and not rules.pinned:
            raise Invalid(f"suite: {name} needs a pinned suite, so that nobody can choose an easier one.")
        if getattr(rules, switch) and switch != "gate" and not rules.trusted:
            raise Invalid(f"trusted: {name} needs at least one trusted submitter.")
    if rules.automatic and rules.policy == MANUAL:
        raise Invalid("policy: automatic selection needs a policy other than manual.")


def _differences(old: Rules, new: Rules) -> list[str]:
    suite = f"pinned {new.suite}, by {new.suite.metric_name}" if new.suite and new.pinned else "unpinned the suite"
    words = {
        "policy": f"policy {new.policy}",
        "suite": suite,
        **{switch: f"{name} {'on' if getattr(new, switch) else 'off'}" for switch, name in SWITCHES.items()},
        "min_samples": f"at least {new.min_samples:,} samples",
        "trusted": f"trusted submitters: {len(new.trusted) or 'anyone'}",
    }
    before, after = describe_rules(old), describe_rules(new)
    return [text for name, text in words.items() if before[name] != after[name]]


def _save(gene: Gene, rules: Rules) -> None:
    plain = {name: getattr(rules, name) for name in ("policy", "pinned", *SWITCHES, "min_samples")}
    suite = (rules.suite or Suite("", "", ""))._asdict()
    GenePolicy(gene=gene, trusted=" ".join(sorted(rules.trusted)), **plain, **suite).save()


def hold_suite(gene: Gene, rules: Rules) -> Rules:
    """Under a project's gate the deciding suite stays where it stood, so a new result cannot bring an easier one."""
    if rules.pinned or rules.project_gate == bool(rules.suite):
        return rules
    held = rules._replace(suite=fresh_ledger(gene).suite if rules.project_gate else None)
    if held != rules:
        _save(gene, held)
    return held


def release_suite(gene: Gene) -> None:
    """A suite that is only held still lets go once its last result is withdrawn, or nothing could pass the gate."""
    rules = load_rules(gene.pk)
    if rules.pinned or not rules.suite:
        return
    if not gene.evaluations.filter(withdrawal=None, **rules.suite._asdict()).exists():
        _save(gene, released := rules._replace(suite=None))
        hold_suite(gene, released)


def accept_recommendation(
    *, gene: Gene, revision: GeneRevision, policy: str, actor: Actor, expected_selection_id: str | None
) -> GeneSelection:
    """Select `revision`, if the gene's policy is still `policy` and still picks it."""
    actor.require(Role.REVIEWER, gene.project_id)
    with transaction.atomic():
        gene = lock_gene(gene.pk)
        require_unchanged(gene, expected_selection_id)
        advice = fresh_ledger(gene).recommend()
        if advice.policy != policy or not advice.pick or advice.pick.revision_id != revision.pk:
            raise Stale(f"The recommendation has changed. {advice.summary}")
        reason, grounds = f"Accepted the recommendation: {advice.summary}", recommended(advice)
        return select(gene=gene, revision=revision, policy=policy, reason=reason, actor=actor, grounds=grounds)[0]
