"""The stages of a sync. genes.actions.sync runs them, and nothing else does."""
