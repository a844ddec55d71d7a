import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from skills.frontmatter import read_manifest

quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def read(frontmatter, folder="tea"):
    return read_manifest(f"---\n{frontmatter}\n---\nBody\n".encode(), folder)


def test_a_clean_file_has_no_warnings():
    manifest = read("name: tea\ndescription: Brew it.\nlicense: MIT\nmetadata:\n  team: kitchen")
    assert (manifest.name, manifest.description, manifest.body) == ("tea", "Brew it.", "Body\n")
    assert manifest.metadata == {"license": "MIT", "metadata": {"team": "kitchen"}}
    assert manifest.frontmatter == {"name": "tea", "description": "Brew it.", **manifest.metadata}
    assert (manifest.problem, manifest.warnings) == ("", [])


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("start", ["", "\ufeff", "\n \n", "<!-- generated\n--- -->\n"])
def test_the_way_a_file_was_saved_changes_nothing(start, newline):
    text = start + "--- \nname: pot\ndescription: |\n  One --- two\n  three\n---\t\nBody\n---\n"
    manifest = read_manifest(text.replace("\n", newline).encode(), "pot")
    assert (manifest.name, manifest.description) == ("pot", "One --- two\nthree")
    assert manifest.body == f"Body{newline}---{newline}"
    assert bool(manifest.warnings) == start.startswith("<!--")


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Two passes: highs, then lows.", "Two passes: highs, then lows."),
        ("First.\n  Use when: it rains,\n  or snows.", "First. Use when: it rains, or snows."),
        ("\n  Use when: it rains", "Use when: it rains"),
        ("Ends in a colon:", "Ends in a colon:"),
        ("[TODO: fill in]", "[TODO: fill in]"),
        ("{{placeholder}}", "{{placeholder}}"),
        ('"Quoted" and then not', '"Quoted" and then not'),
        ('"Files in C:\\Users"', "Files in C:\\Users"),
        ('"Smile \\ud83d\\ude00"', "Smile 😀"),
        ('"Half \\ud83d and \\u0000"', "Half \ufffd and \ufffd"),
        ('"A \\0 byte"', "A \ufffd byte"),
        ("*Bold* start", "*Bold* start"),
        ("`code` first", "`code` first"),
        ("Bin #4", "Bin"),
        ("Note: bin #4", "Note: bin"),
        ("C# and F#", "C# and F#"),
        ("1.10", "1.10"),
        ("2025-13-45", "2025-13-45"),
    ],
)
def test_descriptions_are_read_as_meant(written, meant):
    manifest = read(f"name: tea\ndescription: {written}\nallowed-tools:\n- Read\n- Bash")
    assert (manifest.problem, manifest.description) == ("", meant)
    assert manifest.metadata == {"allowed-tools": ["Read", "Bash"]}


def test_scalars_stay_as_written():
    assert read("a: 1.10\nb: no\nc: [010, ~]\nd:\n2: !!python/name:os.system x").metadata == {
        "a": "1.10",
        "b": "no",
        "c": ["010", "~"],
        "d": "",
        "2": "x",
    }


def test_aliases_and_merges_resolve():
    manifest = read("base: &base {a: 1, b: 2}\nother:\n  b: 3\n  <<: *base")
    assert manifest.metadata["other"] == {"a": "1", "b": "3"}


def test_the_last_of_a_repeated_key_counts():
    assert read("name: a\nname: b").name == read("name: a\nx: y: z\nname: b").name == "b"


@pytest.mark.parametrize(
    ("frontmatter", "words"),
    [
        ("description: d", "no name"),
        ("name: tea", "no description"),
        ("name: Tea_2\ndescription: d", "lower-case"),
        ("name: pot\ndescription: d", "differs from the folder"),
        ("name: tea\ndescription: " + "d" * 1025, "1,025 characters"),
        ("name: tea\ndescription: d\nversion: 1", "format: version"),
        ("name: tea\ndescription: d\ndescription: e", "more than once"),
        ("name: tea\ndescription: bin #4", "starts a comment"),
        ("name: tea\ndescription: a: b", "not valid YAML"),
    ],
)
def test_strict_rules_only_warn(frontmatter, words):
    manifest = read(frontmatter)
    assert not manifest.problem
    assert words in " ".join(manifest.warnings)


ALIAS_BOMB = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))
ALIAS_TOWER = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 50))
UNUSABLE = {
    "not UTF-8 (line 2)": b"---\nname: caf\xe9\n---\n",
    "NUL": "---\nname: a\n---\n".encode("utf-16-le"),
    "LFS": b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n",
    "unclosed": b"---\nname: a\n",
    "conflict": b"---\n<<<<<<< ours\nname: a\n=======\nname: b\n>>>>>>> theirs\n---\n",
    "not a mapping": b"---\n- a\n---\n",
    "`key: value`": b"---\n[[ nothing\n---\n",
    "20,000 values": f"---\n{ALIAS_BOMB}---\n".encode(),
    "through aliases": f"---\na: &a {'x' * 100_000}\nb: [{'*a, ' * 50}]\n---\n".encode(),
    "nested": b"---\na: " + b"[" * 500 + b"]" * 500 + b"\n---\n",
    "levels deep": f"---\n{ALIAS_TOWER}---\n".encode(),
}


@pytest.mark.parametrize("cause", UNUSABLE)
def test_an_unusable_file_names_its_cause(cause):
    manifest = read_manifest(UNUSABLE[cause], "tea")
    assert cause in manifest.problem
    assert manifest.name == "tea"


def test_plain_markdown_is_named_after_its_folder():
    manifest = read_manifest(b"# Tea\n\n---\nname: not-this\n---\n", "tea")
    assert (manifest.name, manifest.description, manifest.problem) == ("tea", "", "")
    assert manifest.body.startswith("# Tea")


PIECES = [*"\n\n\r\t :#-[]{},'\"|>?!%é\x85\u2028", "name: ", "description: ", "\n  ", "&a ", "*a", "<<: ", "\n...\n"]


@quick
@given(st.lists(st.sampled_from([*PIECES, '"\\0"', '"\\udc80"', "word", "\n--- "])).map("".join))
def test_any_frontmatter_gives_storable_text(source):
    manifest = read(source, folder="caf\udce9")
    stored = json.dumps([manifest.name, manifest.frontmatter, manifest.warnings], ensure_ascii=False)
    assert manifest.name
    assert b"\\u0000" not in stored.encode()


@quick
@given(st.binary())
def test_any_bytes_give_a_manifest(data):
    assert read_manifest(b"---\n" + data, "tea").name


texts = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=20)
keys = st.from_regex(r"[a-c]{1,3}", fullmatch=True)
values = st.recursive(texts, lambda inner: st.lists(inner) | st.dictionaries(keys, inner), max_leaves=8)


@quick
@given(st.dictionaries(keys, values, min_size=1))
def test_valid_yaml_round_trips(fields):
    assert read(yaml.safe_dump(fields)).frontmatter == fields
