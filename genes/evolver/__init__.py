"""The evolver: drafts a revision, really tests it, and repeats. It proposes revisions and never selects one."""
