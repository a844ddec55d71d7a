"""Jobs for a real server to run."""

import os
import subprocess
from pathlib import Path

from django_tasks import task


@task
def touch(path):
    Path(path).touch()


@task(queue_name="long")
def touch_in_the_long_queue(path):
    Path(path).touch()


@task(queue_name="long")
def hang(path):
    """Starts a program, tells both process ids, and waits."""
    program = subprocess.Popen(["sleep", "600"])
    Path(f"{path}.part").write_text(f"{os.getpid()} {program.pid}")
    Path(f"{path}.part").rename(path)
    program.wait()
