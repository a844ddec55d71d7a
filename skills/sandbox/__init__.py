"""Runs untrusted commands with bubblewrap. There is no unsandboxed fallback.

    result = sandbox.run("python scripts/count.py notes.txt", folder, checkpoint=budget.check)

A command starts in /work, which holds a writable copy of `folder`. It sees the system's programs and Python's
standard library, but no data folder, home, environment or network. Nothing outlives the call: to go on from where a
command ended, pass `result.files` to the next one.
"""

from skills.sandbox.jail import Limits, SandboxUnavailable
from skills.sandbox.process import Result, probe, run

__all__ = ["Limits", "Result", "SandboxUnavailable", "probe", "run"]
