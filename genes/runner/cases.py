"""The cases in a skill's evals/evals.json."""

import hashlib
import json
import posixpath
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from skills.errors import Invalid, TooLarge
from skills.folders import SYMLINK, Folder, entry_for
from skills.json_values import check_json
from skills.tables import decode

CASES_FOLDER = "evals/"
CASES_FILE = f"{CASES_FOLDER}evals.json"
MAX_CASES, MAX_EXPECTATIONS = 200, 50
JUDGED, CONTAINS, OMITS, COMMAND = "text", "contains", "omits", "command"


class Expectation(NamedTuple):
    """A model judges one of the kind JUDGED; code checks the others."""

    kind: str
    value: str

    def __str__(self) -> str:
        labels = {CONTAINS: "Contains: ", OMITS: "Does not contain: ", COMMAND: "Succeeds: "}
        return labels.get(self.kind, "") + self.value


class Case(NamedTuple):
    name: str
    prompt: str
    expected_output: str
    expectations: tuple[Expectation, ...]
    files: Folder


def read_cases(folder: Folder) -> list[Case]:
    """Empty if the skill has none. Raises Invalid, naming the place, if the file cannot be used."""
    if CASES_FILE not in folder:
        return []
    try:
        cases = [_case(entry, number, folder) for number, entry in enumerate(_entries(folder[CASES_FILE].data), 1)]
    except Invalid as fault:
        raise Invalid(f"{CASES_FILE}: {fault}") from None
    if repeated := [name for name, count in Counter(case.name for case in cases).items() if count > 1]:
        raise Invalid(f"{CASES_FILE}: more than one case has the id {repeated[0]}.")
    return cases


def cases_hash(cases: Iterable[Case]) -> str:
    """Follows what the cases and their input files say, not their order or the file's layout."""
    described = sorted(
        json.dumps([*case._replace(files={}), sorted(entry_for(*each) for each in case.files.items())])
        for case in cases
    )
    return hashlib.sha256("\n".join(described).encode()).hexdigest()[:16]


def without_answers(folder: Folder) -> Folder:
    """What the skill under test may see: nothing of evals/, and no copy of its cases, even a moved or edited one."""
    answers = folder[CASES_FILE].data if CASES_FILE in folder else None
    return {
        path: file
        for path, file in folder.items()
        if not {"evals", "evals.json"} & set(path.lower().split("/")) and file.data != answers
    }


def _entries(data: bytes) -> list[Any]:
    try:
        document = json.loads(decode(data))
    except (ValueError, RecursionError) as error:
        raise Invalid(f"not valid JSON ({error}).") from None
    entries = document.get("evals") if isinstance(document, dict) else document
    if not isinstance(entries, list):
        raise Invalid("needs a list of cases under “evals”.")
    if len(entries) > MAX_CASES:
        raise TooLarge(f"{CASES_FILE} has {len(entries):,} cases; the limit is {MAX_CASES}.")
    check_json(entries, "evals")
    return entries


def _case(entry: Any, number: int, folder: Folder) -> Case:
    if not isinstance(entry, dict):
        raise Invalid(f"case {number} must be an object.")
    name = str(number if entry.get("id") is None else entry["id"])
    prompt, expected = entry.get("prompt"), entry.get("expected_output") or ""
    if not isinstance(prompt, str) or not prompt.strip():
        raise Invalid(f"case {name} needs a prompt.")
    if not isinstance(expected, str):
        raise Invalid(f"case {name}: expected_output must be text.")
    written = _list(entry, "expectations", name) + _list(entry, "assertions", name)
    if not written and not expected.strip():
        raise Invalid(f"case {name} needs expectations or an expected_output.")
    if len(written) > MAX_EXPECTATIONS:
        raise Invalid(f"case {name} has {len(written):,} expectations; the limit is {MAX_EXPECTATIONS}.")
    expectations = tuple(_expectation(each, name) for each in written or [expected])
    paths = [_input_path(path, name, folder) for path in _list(entry, "files", name)]
    return Case(name, prompt, expected, expectations, {path: folder[path] for path in paths})


def _list(entry: dict[str, Any], key: str, name: str) -> list[Any]:
    value = entry.get(key) or []
    if not isinstance(value, list):
        raise Invalid(f"case {name}: {key} must be a list.")
    return value


def _expectation(written: Any, name: str) -> Expectation:
    stated = written if isinstance(written, dict) else {JUDGED: written}
    kinds = [kind for kind in (CONTAINS, OMITS, COMMAND) if kind in stated] or [JUDGED]
    value = stated.get(kinds[0])
    if len(kinds) > 1 or not isinstance(value, str) or not value.strip():
        raise Invalid(f"case {name}: an expectation is a sentence, or an object with one of contains, omits, command.")
    return Expectation(kinds[0], value)


def _input_path(written: Any, name: str, folder: Folder) -> str:
    """Authors write these paths from the skill's folder or from evals/."""
    paths = [posixpath.normpath(f"{start}{written}") for start in ("", CASES_FOLDER)]
    path = next((path for path in paths if path in folder and folder[path].mode != SYMLINK), None)
    if not path:
        raise Invalid(f"case {name}: the skill has no file {written!r}.")
    if folder[path].data == folder[CASES_FILE].data:
        raise Invalid(f"case {name}: its input {written!r} holds the expected answers.")
    return path
