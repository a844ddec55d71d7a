import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genes.diff.patch import write_patch
from skills.folders import EXECUTABLE, REGULAR, SYMLINK, File
from tests.gitrepo import GitRepo

NAMES = ["SKILL.md", "a b.txt", "潮汐/表.md", 'q"uo\\te', "tab\tand\nline", "-dash", "x", "x/y", "end ", "b/ b/c"]
PIECES = [b"one\n", b"two\r\n", b"\n", b"--- a/x\n", b"\\ No newline\n", b"\xff\xfe", b"tail", b"\r", b"same\n" * 8]
contents = st.lists(st.sampled_from(PIECES), max_size=10).map(b"".join) | st.binary(max_size=120).map(b"\0".__add__)
links = st.builds(File, st.sampled_from([b"SKILL.md", b"../elsewhere"]), st.just(SYMLINK))
files = st.builds(File, contents, st.sampled_from([REGULAR, EXECUTABLE])) | links
folders = st.dictionaries(st.sampled_from(NAMES), files, max_size=8).map(
    lambda folder: {path: file for path, file in folder.items() if path != "x" or "x/y" not in folder}
)


def on_disk(root):
    return {
        str(path.relative_to(root)): File(bytes(path.readlink()), SYMLINK)
        if path.is_symlink()
        else File(path.read_bytes(), EXECUTABLE if path.stat().st_mode & 0o100 else REGULAR)
        for path in root.rglob("*")
        if path.is_symlink() or path.is_file()
    }


@pytest.mark.parametrize("hash_name", ["sha1", "sha256"])
@settings(max_examples=40)
@given(old=folders, new=folders)
def test_git_applies_the_patch_and_gets_the_exact_folder(tmp_path_factory, hash_name, old, new):
    repo = GitRepo(tmp_path_factory.mktemp("repo"), f"--object-format={hash_name}")
    for before, after in (({}, old), (old, new)):
        if before != after:
            repo.git("apply", "--index", input=write_patch(before, after, prefix="my skills/tide", hash_name=hash_name))
        assert on_disk(repo.path / "my skills/tide") == after


def test_a_patch_reads_like_gits():
    old = "".join(f"{number}\n" for number in range(1, 10))
    patch = write_patch({"a.md": File(old.encode())}, {"a.md": File(old.replace("5", "five").encode())}).decode()
    assert patch.endswith("--- a/a.md\n+++ b/a.md\n@@ -2,7 +2,7 @@\n 2\n 3\n 4\n-5\n+five\n 6\n 7\n 8\n")
