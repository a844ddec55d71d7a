"""Short ways to evaluate revisions and set policies, through the real actions."""

from genes.actions.evaluate import record_evaluation
from genes.actions.policy import set_policy
from genes.actions.tokens import create_token
from genes.evidence.cache import ledger_of
from genes.evidence.rules import Suite
from skills.access import OPERATOR, Actor
from tests.factories import fresh

SUITE = Suite("tides", "1", "task_success_rate")


def result(passes, of=100, **fields):
    """A success rate on SUITE, with the threshold at 80% and every failure classified."""
    return {
        **SUITE._asdict(),
        "score": passes / of,
        "threshold": 0.8,
        "sample_count": of,
        "failure_count": of - passes,
        "result_json": {"failure_classes": {"wrong output": of - passes}},
        **fields,
    }


def score(revision, passes, of=100, actor=OPERATOR, **fields):
    return record_evaluation(gene=revision.gene, revision=revision, actor=actor, **result(passes, of, **fields))


def configure(gene, actor=OPERATOR, **changes):
    return set_policy(gene=gene, reason="Agreed", actor=actor, **changes)


def token_actor(project, role="editor", name="ci", made_by=OPERATOR):
    token, _ = create_token(project=project, name=name, role=role, actor=made_by)
    return Actor(name, token.key, role, project.pk)


def advice(gene, policy=""):
    return ledger_of(fresh(gene)).recommend(policy)


def live(gene):
    return fresh(gene).live_revision.version
