"""What evaluations say about revisions. Nothing here writes; see genes.actions."""
