"""Generated pairs of changes, merged here and by `git merge`."""

import os
import random
import subprocess

from genes.merge.conflicts import Take
from genes.merge.folders import merge_folders
from genes.merge.lines import split_lines
from skills.folders import EXECUTABLE, REGULAR, SYMLINK, File, check_paths
from tests.gitrepo import GitRepo

CASES = int(os.environ.get("SKILLGENE_MERGE_CASES", 300))
PATHS = ["a", "b", "c", "a/x", "d/y"]


def new_line(rng, ending):
    return b"%030x%b" % (rng.getrandbits(120), ending)


def new_file(rng, ending):
    if (kind := rng.random()) < 0.1:
        return File(new_line(rng, b""), SYMLINK)
    if kind < 0.25:
        return File(b"\0" + rng.randbytes(40).replace(b"\n", b""))
    text = b"".join(new_line(rng, ending) for _ in range(rng.randint(12, 16)))
    return File(text.rstrip() if rng.random() < 0.3 else text, rng.choice([REGULAR, REGULAR, EXECUTABLE]))


def edited(rng, file, ending):
    if file.mode == SYMLINK or b"\0" in file.data:
        return file._replace(data=file.data[:1] + rng.randbytes(20).hex().encode())
    lines = split_lines(file.data)
    at = rng.randrange(len(lines))
    lines[at : at + rng.randint(0, 1)] = [new_line(rng, ending) for _ in range(rng.randint(0, 1))]
    return file._replace(data=b"".join(lines))


def changed(rng, folder, ending):
    folder = dict(folder)
    for _ in range(rng.randint(1, 3)):
        free = [p for p in PATHS if not any(f"{p}/".startswith(f"{q}/") or q.startswith(f"{p}/") for q in folder)]
        path = rng.choice(sorted(folder)) if folder else None
        change = rng.choice(["edit"] * 5 + ["add", "delete", "move", "mode", "replace"]) if path else "add"
        if change == "edit":
            folder[path] = edited(rng, folder[path], ending)
        elif change == "delete":
            del folder[path]
        elif change == "replace":
            folder[path] = new_file(rng, ending)
        elif change == "mode" and folder[path].mode != SYMLINK:
            folder[path] = folder[path]._replace(mode=REGULAR if folder[path].mode == EXECUTABLE else EXECUTABLE)
        elif change in ("add", "move") and free:
            folder[rng.choice(free)] = folder.pop(path) if change == "move" else new_file(rng, ending)
    return folder


def make_case(seed):
    rng = random.Random(seed)
    ending = rng.choice([b"\n", b"\r\n"])
    base = {path: new_file(rng, ending) for path in rng.sample(["a", "b", "d/y"], rng.randint(1, 3))}
    return base, changed(rng, base, ending), changed(rng, base, ending)


def commit(branch, cases, side):
    stream = b"commit refs/heads/%b\ncommitter Ada <ada@example.com> 0 +0000\ndata 0\n" % branch
    stream += b"from refs/heads/base\ndeleteall\n" if side else b""
    for number, case in enumerate(cases):
        for path, (data, mode) in case[side].items():
            stream += f"M {mode} inline {number}/{path}\ndata {len(data)}\n".encode() + data + b"\n"
    return stream


def read_tree(root):
    def read(path):
        if path.is_symlink():
            return File(os.fsencode(path.readlink()), SYMLINK)
        return File(path.read_bytes(), EXECUTABLE if path.stat().st_mode & 0o100 else REGULAR)

    return {path.relative_to(root).as_posix(): read(path) for path in root.rglob("*") if not path.is_dir()}


def merge_in_git(repo, cases):
    """All cases at once, a folder each. None stands for a conflict."""
    branches = [b"base", b"ours", b"theirs"]
    repo.git("fast-import", "--quiet", input=b"".join(commit(name, cases, side) for side, name in enumerate(branches)))
    repo.git("checkout", "--quiet", "ours")
    options = ["-c", "merge.directoryRenames=false", "-c", "user.name=Ada", "-c", "user.email=ada@example.com"]
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    done = subprocess.run(["git", *options, "merge", "theirs"], cwd=repo.path, env=environment, capture_output=True)
    assert done.returncode == 1, done.stderr
    failed = {int(row.split("\t")[1].split("/")[0]) for row in repo.git("ls-files", "--unmerged").splitlines()}
    return [None if number in failed else read_tree(repo.path / str(number)) for number in range(len(cases))]


def test_it_conflicts_where_git_does_and_otherwise_gives_the_same_bytes_and_modes(tmp_path):
    cases = [make_case(seed) for seed in range(CASES)]
    expected = merge_in_git(GitRepo(tmp_path), cases)

    merges = [merge_folders(*case) for case in cases]

    results = [None if merge.conflicts else merge.folder(None) for merge in merges]
    assert [seed for seed in range(CASES) if results[seed] != expected[seed]] == []
    assert CASES / 4 < expected.count(None) < CASES * 3 / 4
    rng = random.Random(0)
    for merge in merges:
        check_paths(merge.folder(lambda conflict: conflict.settle(rng.choice([Take.OURS, Take.THEIRS]))))
