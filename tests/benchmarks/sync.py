"""Times sync_skills, start-up included: `python -m tests.benchmarks.sync [--large]`.

SKILLGENE_HISTORIES may name a folder of git bundles to import too. Each import is compared with the time that git
takes to read the same blobs and have them hashed. `--large` adds 30,000 revisions and 1.7 GB.
"""

import argparse
import hashlib
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

from tests.gitrepo import GitRepo, skill_md

MANAGE = Path(__file__).resolve().parents[2] / "manage.py"
# An installed program has its bytecode, and each run needs an empty database.
UNSET = ("PYTHONDONTWRITEBYTECODE", "DATABASE_URL")
WORDS = "read check run update compare record the a schema invoice changelog plan before after unless then".split()  # noqa: SIM905


def generate(path, skills, versions, lines):
    """One commit per round, in which every skill has three lines rewritten."""
    rng = random.Random(0)

    def line():
        return f"- {' '.join(rng.choices(WORDS, k=9))} #{rng.randrange(10_000)}\n"

    GitRepo(path, "--bare")
    with subprocess.Popen(["git", "-C", path, "fast-import", "--quiet"], stdin=subprocess.PIPE) as git:
        # One skill's versions go in together, so that they are packed as deltas of each other, as in a clone.
        for skill in range(skills):
            text = [line() for _ in range(lines)]
            for version in range(versions):
                for _ in range(3):
                    text[rng.randrange(lines)] = line()
                data = skill_md(f"skill-{skill}", "".join(text)).encode()
                git.stdin.write(b"blob\nmark :%d\ndata %d\n%b\n" % (skill * versions + version + 1, len(data), data))
        for version in range(versions):
            git.stdin.write(b"commit refs/heads/main\ncommitter Ada <a@example.com> %d +0000\ndata 4\nEdit\n" % version)
            for skill in range(skills):
                git.stdin.write(b"M 100644 :%d skills/skill-%d/SKILL.md\n" % (skill * versions + version + 1, skill))
    return path


def sync(data, *arguments):
    """Seconds, peak megabytes and the results."""
    environment = {name: value for name, value in os.environ.items() if name not in UNSET}
    command = [sys.executable, MANAGE, "sync_skills", "--json", *arguments]
    start = perf_counter()
    process = subprocess.Popen(command, env=environment | {"SKILLGENE_DATA_DIR": str(data)}, stdout=subprocess.PIPE)
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, output
    return perf_counter() - start, usage.ru_maxrss / 1024, json.loads(output)["repositories"]


def git_floor(path):
    """Seconds for git to read every blob, and for SHA-256 to hash it."""
    git = ["git", "-C", path]
    listing = ["rev-list", "--objects", "--no-object-names", "--filter=object:type=blob", "--filter-provided-objects"]
    start = perf_counter()
    with subprocess.Popen([*git, *listing, "HEAD"], stdout=subprocess.PIPE) as names:
        reader = subprocess.Popen([*git, "cat-file", "--batch", "--buffer"], stdin=names.stdout, stdout=subprocess.PIPE)
        hashlib.file_digest(reader.stdout, "sha256")
        reader.wait()
    return perf_counter() - start


def measure(name, path, scratch, runs):
    imports = []
    for _ in range(runs):
        with tempfile.TemporaryDirectory(dir=scratch) as data:
            sync(data)
            empty = min(sync(data)[0] for _ in range(3))
            imports.append(sync(data, path))
            idle = min(sync(data)[0] for _ in range(3))
    seconds, megabytes, [result] = min(imports, key=lambda run: run[0])
    revisions, floor = result["revisions_created"], min(git_floor(path) for _ in range(runs))
    print(
        f"{name:24} {revisions:6,} revisions {seconds:6.2f} s {revisions / seconds:6,.0f}/s {megabytes:4.0f} MB"
        f" {seconds / floor:5.1f}x git   nothing new: {idle:.2f} s, {idle / empty:.2f}x no repository"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true")
    parser.add_argument("--runs", type=int, default=3, help="the fastest counts")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure("200 skills x 5", generate(Path(scratch, "small"), 200, 5, 130), scratch, options.runs)
        histories = os.environ.get("SKILLGENE_HISTORIES")
        for bundle in sorted(Path(histories).glob("*.bundle")) if histories else []:
            subprocess.run(["git", "clone", "--quiet", "--bare", bundle, Path(scratch, bundle.stem)], check=True)
            measure(bundle.stem, Path(scratch, bundle.stem), scratch, options.runs)
        if options.large:
            measure("600 skills x 50", generate(Path(scratch, "large"), 600, 50, 900), scratch, 1)


if __name__ == "__main__":
    main()
