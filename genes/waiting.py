"""Which revision of a gene waits for review."""

from collections.abc import Sequence

from skills.sql import marks, run_sql

BATCH = 500

# The newest tip that differs from what is live, was never selected and is not retired.
# SQL, because it runs after every write, and the ORM takes longer to build it than the database to answer.
_TIP = """(
    SELECT {} FROM genes_generevision tip
    WHERE tip.gene_id = genes_gene.gene_id AND genes_gene.status <> 'archived' AND NOT tip.trial
    AND tip.content_hash <> COALESCE(
        (SELECT content_hash FROM genes_generevision WHERE revision_id = genes_gene.live_revision_id), '')
    AND NOT EXISTS (SELECT 1 FROM genes_generevision WHERE parent_revision_id = tip.revision_id AND NOT trial)
    AND NOT EXISTS (
        SELECT 1 FROM genes_geneedge edge JOIN genes_generevision child ON child.revision_id = edge.child_revision_id
        WHERE edge.parent_revision_id = tip.revision_id AND child.gene_id = tip.gene_id AND NOT child.trial)
    AND NOT EXISTS (SELECT 1 FROM genes_geneselection WHERE selected_revision_id = tip.revision_id)
    AND NOT EXISTS (SELECT 1 FROM genes_retirement WHERE revision_id = tip.revision_id)
    ORDER BY tip.version DESC LIMIT 1
)"""
# Each of the gene's columns, and what it holds.
_COLUMNS = {
    "waiting_revision_id": "tip.revision_id",
    "waiting_since": "tip.created_at",
    "waiting_commit": "CASE WHEN tip.origin = 'git_sync' THEN tip.commit_sha ELSE '' END",
}
_REFRESH = "UPDATE genes_gene SET in_search = FALSE, ({}) = {}".format(
    ", ".join(_COLUMNS), _TIP.format(", ".join(_COLUMNS.values()))
)
IS_OUTDATED = " OR ".join(
    f"COALESCE(CAST(genes_gene.{column} AS TEXT), '-') <> COALESCE(CAST({_TIP.format(value)} AS TEXT), '-')"
    for column, value in _COLUMNS.items()
)


def refresh_waiting(gene_ids: Sequence[str]) -> dict[str, str | None]:
    """Recompute `Gene.waiting_revision` under the genes' locks, and return its id for each.

    Every change to a gene ends here, so this also marks its search text as outdated.
    """
    waiting: dict[str, str | None] = {}
    for start in range(0, len(gene_ids), BATCH):
        batch = gene_ids[start : start + BATCH]
        waiting.update(
            run_sql(f"{_REFRESH} WHERE gene_id IN ({marks(batch)}) RETURNING gene_id, waiting_revision_id", *batch)
        )
    return waiting
