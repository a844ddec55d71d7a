import struct
import tracemalloc
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skills.archives import write_zip
from skills.errors import Invalid, Refused, TooLarge
from skills.folders import EXECUTABLE, SYMLINK, File
from skills.unzip import ENTRY_MARK, read_skills
from tests.zips import make_zip

MAIN = b"\xef\xbb\xbf---\r\nname: tide\r\n---\r\n"
PLAIN = make_zip({"tide/SKILL.md": MAIN, "tide/notes.md": "notes " * 20})


def patched(data, offset, value):
    """Overwrites a field of the last entry in the archive's directory."""
    at = data.rindex(ENTRY_MARK) + offset
    return data[:at] + value + data[at + len(value) :]


def test_a_zip_from_macos():
    files = {
        "tide/": "",
        "tide/SKILL.md": MAIN,
        "tide/.DS_Store": "x",
        "__MACOSX/tide/._SKILL.md": "x",
        "tide/.git/config": "x",
        "tide/cafe\u0301 潮.md".encode(): "y",
        "tide/run.sh": "#!",
        "tide/latest": "run.sh",
    }
    folder = {
        "SKILL.md": File(MAIN),
        "café 潮.md": File(b"y"),
        "run.sh": File(b"#!", EXECUTABLE),
        "latest": File(b"run.sh", SYMLINK),
    }
    data = make_zip(files, modes={"tide/run.sh": 0o100755, "tide/latest": 0o120755})
    assert read_skills(data) == ({"tide": folder}, [])
    assert read_skills(write_zip(folder)) == ({"": folder}, [])


def test_a_zip_from_windows():
    files = {"a\\tide\\": "", "a\\tide\\skill.md": MAIN, "a\\Thumbs.db": "x", "a\\tide\\x\\é.md".encode("cp437"): "y"}
    assert read_skills(make_zip(files)) == ({"a/tide": {"skill.md": File(MAIN), "x/é.md": File(b"y")}}, [])


@pytest.mark.parametrize(("name", "encoding"), [("潮汐表.md", "gbk"), ("表示.md", "cp932"), ("прилив.md", "cp866")])
def test_names_in_another_code_page_are_not_guessed(name, encoding):
    data = make_zip({"SKILL.md": MAIN, name.encode(encoding): "y"})
    with pytest.raises(Invalid, match="Choose the language"):
        read_skills(data)
    assert name in read_skills(data, encoding).skills[""]


def test_each_file_belongs_to_the_nearest_skill():
    skills, left_out = read_skills(make_zip(dict.fromkeys(["README", "a/SKILL.md", "a/b/SKILL.md", "a/b/c/d"], "")))
    assert {root: list(folder) for root, folder in skills.items()} == {"a": ["SKILL.md"], "a/b": ["SKILL.md", "c/d"]}
    assert left_out == ["README"]


REFUSED = {
    "leaves the skill's folder": make_zip({"SKILL.md": MAIN, "a\\..\\..\\x": ""}),
    "must be relative": make_zip({"SKILL.md": MAIN, "/x": ""}),
    "relative to the skill": make_zip({"SKILL.md": MAIN, "C:\\x": ""}),
    "'a/b' twice": make_zip([("SKILL.md", MAIN), ("a/b", "1"), ("a\\b", "2")]),
    "encrypted": patched(PLAIN, 8, b"\1"),
    "damaged.*CRC": patched(PLAIN, 16, b"\0\0\0\0"),
    "cut short": PLAIN[:-30],
    "not a zip": b"Rar!",
    "unusual method": make_zip({"SKILL.md": MAIN}, zipfile.ZIP_BZIP2),
    "no SKILL.md": make_zip({"README.md": ""}),
    "notes.md has 2,000,000,000 bytes": patched(PLAIN, 24, struct.pack("<I", 2_000_000_000)),
    "201 skills": make_zip({f"{n}/SKILL.md": "" for n in range(201)}),
    "more than 50,000 entries": ENTRY_MARK * 50_001,
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_bad_zip_is_refused_with_the_cause(cause):
    with pytest.raises(Refused, match=cause):
        read_skills(REFUSED[cause])


def test_the_size_limit_covers_all_skills_together(settings):
    settings.MAX_SKILL_BYTES = 1500
    with pytest.raises(TooLarge, match="2,000 bytes"):
        read_skills(make_zip({"a/SKILL.md": "a" * 1000, "b/SKILL.md": "b" * 1000}))


def test_a_bomb_that_understates_its_size_is_not_unpacked():
    bomb = patched(make_zip({"SKILL.md": MAIN, "zeros": bytes(20_000_000)}), 24, struct.pack("<I", 10))
    tracemalloc.start()
    try:
        with pytest.raises(Invalid, match="damaged"):
            read_skills(bomb)
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()


@settings(max_examples=300)
@given(st.integers(0, len(PLAIN) - 1), st.binary(min_size=1, max_size=4))
def test_damage_is_refused_or_harmless(at, noise):
    with suppress(Refused):
        for folder in read_skills(PLAIN[:at] + noise + PLAIN[at + len(noise) :]).skills.values():
            assert {file.data for file in folder.values()} <= {MAIN, b"notes " * 20}
