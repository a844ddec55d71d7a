"""The reviewer's decisions, as admin actions."""

from functools import partial

from genes.actions.retire import set_retired
from genes.actions.rollback import rollback, rollback_target
from genes.actions.select import require_selectable, select
from genes.actions.switch import set_archived, set_enabled
from genes.lineage import drops_live
from genes.models import Gene, GeneRevision
from skills.admin.decisions import Decision, Preview, decision
from skills.errors import Conflict
from skills.models import Skill


def _gene(row: Gene | Skill) -> Gene:
    if isinstance(row, Gene):
        return row
    if not hasattr(row, "gene"):
        raise Conflict("It has no gene yet. Run migrate_skills.")
    return row.gene


def _against_live(gene: Gene, revision: GeneRevision, seen: str) -> Preview:
    from genes.changes import unified

    live = gene.live_revision
    summary = f"{f'v{live.version}' if live else 'Nothing'} is live; v{revision.version} will be."
    if drops_live(gene, revision):
        summary += " Warning: it does not descend from what is live, so it may drop live changes."
    if gene.experiment and revision != live:
        summary += f" This ends the experiment {gene.experiment.name!r}."
    return Preview(summary, seen, unified(live.content_hash if live else None, revision.content_hash))


def _preview_select(revision: GeneRevision) -> Preview:
    require_selectable(revision.gene, revision)
    return _against_live(revision.gene, revision, revision.gene.selection_id or "")


def _select(revision: GeneRevision, why: Decision) -> None:
    expected = why.seen or None
    select(gene=revision.gene, revision=revision, reason=why.reason, actor=why.actor, expected_selection_id=expected)


def _preview_rollback(row: Gene | Skill) -> Preview:
    gene = _gene(row)
    if not (target := rollback_target(gene)):
        return Preview("There is no earlier selection to roll back to.", f"{gene.selection_id or ''} none")
    return _against_live(gene, target.selected_revision, f"{gene.selection_id} {target.selected_revision_id}")


def _rollback(row: Gene | Skill, why: Decision) -> None:
    selection_id, _, target_id = why.seen.partition(" ")
    rollback(
        gene=_gene(row),
        reason=why.reason,
        actor=why.actor,
        expected_selection_id=selection_id or None,
        expected_target_id=target_id,
    )


def _enable(row: Gene | Skill, why: Decision, enabled: bool = True) -> None:
    set_enabled(gene=_gene(row), enabled=enabled, reason=why.reason, actor=why.actor)


def _archive(row: Gene | Skill, why: Decision, archived: bool = True) -> None:
    set_archived(gene=_gene(row), archived=archived, reason=why.reason, actor=why.actor)


def _retire(revision: GeneRevision, why: Decision, retired: bool = True) -> None:
    set_retired(gene=revision.gene, revision=revision, retired=retired, reason=why.reason, actor=why.actor)


ON_SKILLS = [
    decision("rollback", "Roll back", "Rolled back", _rollback, _preview_rollback),
    decision("enable", "Switch on", "Switched on", _enable),
    decision("disable", "Switch off", "Switched off", partial(_enable, enabled=False)),
    decision("archive", "Archive", "Archived", _archive),
    decision("unarchive", "Unarchive", "Unarchived", partial(_archive, archived=False)),
]
ON_REVISIONS = [
    decision("select", "Select", "Now live", _select, _preview_select),
    decision("retire", "Retire", "Retired", _retire),
    decision("restore", "Restore", "Restored", partial(_retire, retired=False)),
]
