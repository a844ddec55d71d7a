"""What happens to each sample skill. The first versions are the files under skills/."""

from datetime import timedelta
from itertools import count

from django.db import transaction
from django.utils import timezone

from genes.actions.tokens import create_token
from genes.sample.story import Story
from skills.access import Actor, Role
from skills.models import Project
from skills.slugs import free_slug

BEGINS, STEP = timedelta(days=13), timedelta(hours=6, minutes=47)
INDEX_RULE = "- Create indexes with `CONCURRENTLY`.\n"
FIXED_INDEX_RULE = "- Create indexes with `CONCURRENTLY`, outside any transaction.\n"
KEY_RULE = "- Add a foreign key as `NOT VALID`, then validate it separately.\n"
DROP_RULE = "- Drop a column only when nothing reads it.\n"
BACKFILL_RULE = "- Backfill large tables in batches.\n"
SHORT_RULE = "- Avoid long locks and data loss.\n"


@transaction.atomic
def create_sample() -> Project:
    """The sample project, made if there is none."""
    if project := Project.objects.filter(is_sample=True).first():
        return project
    slug = free_slug("sample", {slug.casefold() for slug in Project.objects.values_list("slug", flat=True)})
    project, is_new = Project.objects.get_or_create(slug=slug, defaults={"name": "Sample project", "is_sample": True})
    if is_new:
        start = timezone.now() - BEGINS
        # A token, so that a policy can trust its results. Nobody gets its secret.
        owner = Actor("Sample owner", "sample:owner", Role.OWNER, project.pk, start)
        create_token(project=project, name="Sample CI", role=Role.EDITOR, actor=owner)
        moments = (start + number * STEP for number in count())
        for name, tell in (
            ("flaky-test-triage", _flaky_test_triage),
            ("release-notes", _release_notes),
            ("incident-update", _incident_update),
            ("migration-review", _migration_review),
        ):
            tell(story := Story(project, name, moments))
            story.end()
    return project


def _migration_review(story: Story) -> None:
    """A change that is rolled back, a hotfix on a branch that is live, and a better revision that waits."""
    first = story.begin("Write down how we review migrations")
    gaps = {"Unique index": 2, "Dropped column": 2, "Backfill": 1, "Long wait for a lock": 3}
    in_transaction = {"Index in a transaction": 1}
    story.evaluate(first, gaps | in_transaction | {"Plain index": 1}, seconds=14.2, cost=1.12)
    story.select(first, "First version.")

    scripted = story.edit(
        first,
        "Find the usual risks with a script",
        {"SKILL.md": {"1. Read every migration file in the change.": "1. Run `scripts/find_risks.sh` on the files."}},
        "scripts/find_risks.sh",
    )
    story.evaluate(scripted, gaps | in_transaction, seconds=11.6, cost=0.94)
    story.select(scripted, "Finds more, and costs less.")

    short = story.edit(
        scripted,
        "Shorten the rules to save tokens",
        {"SKILL.md": {INDEX_RULE + KEY_RULE + DROP_RULE + BACKFILL_RULE: SHORT_RULE}},
    )
    story.select(short, "A small change in wording.")
    without_rules = {"Plain index": 3, "Foreign key": 4, "Dropped column": 3, "Backfill": 4}
    story.evaluate(short, gaps | without_rules, seconds=9.1, cost=0.71)
    story.roll_back("Without the rules, it approved an index that blocks writes.")

    hotfix = story.edit(
        scripted,
        "Hotfix: CONCURRENTLY fails inside a transaction",
        {"SKILL.md": {INDEX_RULE: FIXED_INDEX_RULE}},
        by="on-call",
    )
    story.evaluate(hotfix, gaps, seconds=11.4, cost=0.95)
    story.select(hotfix, "The advice broke a deploy; this corrects it.")

    exact_rules = (
        "- Add a foreign key or check as `NOT VALID`, then validate it separately.\n"
        "- Drop a column one release after the last code that reads it.\n"
        "- Backfill large tables in batches of 10,000 rows, committing each.\n"
    )
    exact = story.edit(
        short,
        "Bring the rules back, with numbers",
        {
            "SKILL.md": {SHORT_RULE: INDEX_RULE + exact_rules},
            "scripts/find_risks.sh": {
                "-Hni 'create index'": "-EHni 'create (unique )?index'",
                "-Hni 'drop column'": "-EHni 'drop column|rename column|set not null'",
            },
        },
    )
    story.evaluate(exact, in_transaction | {"Long wait for a lock": 2, "Harmless change": 1}, seconds=11.9, cost=0.98)

    best = story.edit(
        exact,
        "Merge the hotfix, and ask for a lock timeout",
        {
            "SKILL.md": {
                "Find what could lock a busy table or lose data,": "Find what could block writes or lose data,",
                "on the files.": "on the files, then read them in full.",
                INDEX_RULE: "- Set `lock_timeout` first, so that a blocked statement gives up.\n" + FIXED_INDEX_RULE,
                "and a safer statement.": "and a safer statement from `references/safe-patterns.md`.",
                "ship or hold.": "ship, ship with changes, or hold.",
            }
        },
        "references/safe-patterns.md",
        merging=hotfix,
    )
    story.evaluate(best, {"Harmless change": 1}, seconds=11.7, cost=1.03)


def _release_notes(story: Story) -> None:
    """A waiting revision that changes only a script, and would drop the hotfix that is live."""
    first = story.begin("Draft release notes from git", "scripts/changes.sh")
    story.select(first, "First version.")
    clearer = story.edit(
        first,
        "Write for users, and lead with breaking changes",
        {
            "SKILL.md": {
                "under Added, Changed": "under Breaking, Added, Changed",
                "one line for each commit.": "one line for each change that a user would notice.",
                "- Keep the notes short.": "- For a breaking change, say what to do before upgrading.",
            }
        },
    )
    story.evaluate(first, {"Breaking change": 6, "Refactoring": 5, "Bug fix": 1}, seconds=8.4, cost=0.62)
    story.evaluate(clearer, {"Breaking change": 1, "Refactoring": 2, "Bug fix": 2}, seconds=8.9, cost=0.66)
    story.select(clearer, "Readers asked for breaking changes first.")
    hotfix = story.edit(
        clearer,
        "Hotfix: keep unannounced security fixes out",
        {"SKILL.md": {"with a verb.\n": "with a verb.\n- Leave out a security fix until its advisory is public.\n"}},
        by="on-call",
    )
    story.evaluate(hotfix, {"Breaking change": 1, "Refactoring": 2, "Bug fix": 1}, seconds=8.9, cost=0.67)
    story.select(hotfix, "A draft named a flaw before its advisory was out.")
    story.edit(
        clearer,
        "Work in a repository with no tags, and skip merges",
        {
            "scripts/changes.sh": {
                "--abbrev=0)": "--abbrev=0 2>/dev/null || true)",
                "git log ": "git log --no-merges ",
                '"$since..HEAD"': '"${since:+$since..}HEAD"',
            }
        },
    )


def _incident_update(story: Story) -> None:
    """An experiment that has found its winner, and waits to be concluded."""
    first = story.begin("Draft status page updates")
    story.select(first, "First version.")
    timed = story.edit(
        first,
        "Promise the next update within 30 minutes",
        {"SKILL.md": {"When the next update will come.": "When the next update will come, at most 30 minutes away."}},
        by="on-call",
    )
    story.evaluate(timed, {"Cause unknown": 2, "Partial outage": 1}, seconds=4.2, cost=0.31)
    story.select(timed, "Matches the support policy.")
    plain = story.edit(
        timed,
        "Open with the impact, in one sentence",
        {"SKILL.md": {"What is not working, and for whom.": "In one opening sentence: what fails, and for whom."}},
    )
    story.experiment("Impact first", "Made-up outcomes for the sample project.", {timed: 0.66, plain: 0.87})


def _flaky_test_triage(story: Story) -> None:
    """New, and not live until someone selects it."""
    story.begin("Find the cause of a flaky test before retrying it")
