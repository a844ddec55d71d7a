"""Over any sequence of syncs, edits, evaluations and decisions, the promises of docs/architecture.md hold."""

import shutil
import tempfile

import pytest
from django.db import transaction
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from genes.actions.retire import set_retired
from genes.actions.rollback import rollback
from genes.actions.withdraw import withdraw_evaluation
from genes.evidence.automatic import MACHINE
from genes.models import Event, GeneEvaluation, GeneRevision, GeneSelection
from genes.verify import history, live
from skills.access import OPERATOR
from skills.errors import Conflict
from tests.evidence import SUITE, advice, configure, score, token_actor
from tests.factories import fresh, make_live, revise, skill_md
from tests.gitrepo import GitRepo
from tests.syncing import context, files, gene_of, sync

TEXTS = st.sampled_from("ABCDEF")
# Counted from the newest, which is where most things happen.
PLACES = st.sampled_from([0, 0, 0, 1, 1, 2, 3, 5])
HISTORY = {
    GeneRevision: ("pk", "version", "snapshot", "parent_revision"),
    GeneEvaluation: ("pk", "revision", "score", "passed"),
    GeneSelection: ("pk", "selected_revision", "reason", "returns_to"),
    Event: ("pk", "kind", "reason"),
}


class Team(RuleBasedStateMachine):
    """Keeps its own simple account of what should be live, and compares the product with it after each step."""

    def __init__(self):
        super().__init__()
        self.undo = transaction.atomic()
        self.undo.__enter__()
        self.repo = GitRepo(tempfile.mkdtemp())
        self.repo.commit({"tea/SKILL.md": skill_md("First", "tea")})
        sync(self.repo)
        self.gene = gene_of("tea")
        self.ci, self.editor = (token_actor(self.gene.project, name=name) for name in ("ci", "editor"))
        self.stack = [self.gene.live_revision]
        self.retired, self.undone, self.was_live = set(), set(), {self.stack[0].content_hash}
        self.results, self.rows = [], set()

    def teardown(self):
        transaction.set_rollback(True)
        self.undo.__exit__(None, None, None)
        shutil.rmtree(self.repo.path)

    @initialize(gate=st.booleans(), automatic=st.booleans())
    def set_up(self, gate, automatic):
        self.gate, self.automatic = gate, automatic
        configure(self.gene, suite=SUITE, trusted=[self.ci.key], gate=gate, automatic=automatic, guard=automatic)

    def revision(self, place):
        revisions = list(self.gene.revisions.order_by("-version"))
        return revisions[place % len(revisions)]

    def passes(self, revision):
        return next((result.passed for result in reversed(self.results) if result.revision == revision), None)

    def push(self, revision):
        self.stack.append(revision)
        self.was_live.add(revision.content_hash)

    def below(self):
        """The stack as a rollback would leave it; empty if there can be none."""
        stack = self.stack[:-1]
        while stack and (stack[-1] in self.retired or stack[-1] == self.stack[-1]):
            stack.pop()
        return stack

    def pop(self):
        self.undone.add(self.stack[-1].content_hash)
        self.stack = self.below()

    @rule(text=TEXTS)
    def sync(self, text):
        self.repo.commit({"tea/SKILL.md": skill_md(text, "tea")})
        sync(self.repo)

    @rule(text=TEXTS, place=PLACES)
    def edit(self, text, place):
        revise(self.gene, text, parent=self.revision(place), actor=self.editor)

    @rule(place=PLACES, passes=st.sampled_from([100, 0]))
    def post_an_untrusted_score(self, place, passes):
        score(self.revision(place), passes, actor=self.editor)

    @rule(place=PLACES, passes=st.sampled_from([90, 50, 99]))
    def evaluate(self, place, passes):
        before = fresh(self.gene).selection_id
        self.results.append(score(self.revision(place), passes, actor=self.ci))
        if (selection := fresh(self.gene).selection).pk == before:
            return
        assert self.automatic and selection.selector_key == MACHINE
        if selection.policy == GeneSelection.ROLLBACK:
            assert self.passes(self.stack[-1]) is False
            self.pop()
        else:
            chosen = selection.selected_revision
            assert self.passes(chosen) and chosen not in self.retired and chosen.content_hash not in self.was_live
            self.push(chosen)

    @rule(text=TEXTS, passes=st.sampled_from([90, 99]))
    def edit_and_evaluate(self, text, passes):
        revise(self.gene, text, actor=self.editor)
        self.evaluate(0, passes)

    @rule()
    def withdraw(self):
        if self.results:
            withdraw_evaluation(gene=self.gene, evaluation_id=self.results.pop().pk, reason="Typo", actor=OPERATOR)

    @rule(place=PLACES)
    def select(self, place):
        revision = self.revision(place)
        if revision == self.stack[-1]:
            make_live(revision)
        elif revision in self.retired or (self.gate and not self.passes(revision)):
            with pytest.raises(Conflict):
                make_live(revision)
        else:
            self.push(make_live(revision).selected_revision)

    @rule()
    def roll_back(self):
        seen = {"gene": self.gene, "expected_selection_id": fresh(self.gene).selection_id}
        if self.below():
            rollback(reason="Worse", actor=OPERATOR, **seen)
            self.pop()
        else:
            with pytest.raises(Conflict):
                rollback(reason="Worse", actor=OPERATOR, **seen)

    @rule(place=PLACES)
    def retire_or_restore(self, place):
        revision = self.revision(place)
        change = {"gene": self.gene, "revision": revision, "retired": revision not in self.retired}
        if revision == self.stack[-1]:
            with pytest.raises(Conflict):
                set_retired(reason="Tidy", actor=OPERATOR, **change)
        else:
            set_retired(reason="Tidy", actor=OPERATOR, **change)
            self.retired ^= {revision}

    @invariant()
    def agents_read_what_was_decided(self):
        [skill] = context()
        assert skill["content"].encode() == files(self.stack[-1])["SKILL.md"]
        assert self.gene.selections.get(active=True).selected_revision == self.stack[-1]

    @invariant()
    def history_only_grows(self):
        rows = {row for model, fields in HISTORY.items() for row in model.objects.values_list(*fields)}
        assert rows >= self.rows
        self.rows = rows

    @invariant()
    def every_decision_is_explained(self):
        events = self.gene.events.filter(kind__in=["select", "rollback"]).exclude(reason="").exclude(actor="")
        assert {event.data["selection_id"] for event in events} == {each.pk for each in self.gene.selections.all()}
        assert [*history.check_selections(), *live.check_genes(), *live.check_waiting()] == []

    @invariant()
    def the_newest_fit_revision_is_recommended(self):
        revisions = self.gene.revisions.order_by("-version")
        fit = [
            r.pk for r in revisions if self.passes(r) and r not in self.retired and r.content_hash not in self.undone
        ]
        live = fresh(self.gene).live_revision
        if live and not live.evaluations.filter(withdrawal=None).exists():
            fit = [pk for pk in fit if revisions.get(pk=pk).version > live.version]
        pick = advice(self.gene, "latest_passed").pick
        assert (pick and pick.revision_id) == next(iter(fit), None)


def test_the_promises_hold(db):
    quick = settings(max_examples=12, stateful_step_count=25, suppress_health_check=list(HealthCheck))
    run_state_machine_as_test(Team, settings=quick)
