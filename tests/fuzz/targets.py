"""Each target takes any bytes. It may refuse them; whatever it accepts must be fit to store."""

import json
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from genes.importers import junit, promptfoo, skill_creator, table  # noqa: F401  Loaded here to be instrumented.
from genes.importers.read import read_report
from genes.importers.results import Options, fingerprint, results_of
from genes.legacy import read_export
from skills.errors import Refused
from skills.frontmatter import read_manifest
from skills.git import log
from skills.unzip import read_skills
from tests.zips import make_zip


class Target(NamedTuple):
    check: Callable[[bytes], None]
    seeds: list[bytes]


def assert_storable(value):
    """No NUL, lone surrogate, NaN or infinity, at any depth."""
    text = json.dumps(value, ensure_ascii=False, allow_nan=False, default=str)
    assert "\\u0000" not in text.replace("\\\\", "")
    text.encode()


def frontmatter(data):
    manifest = read_manifest(data, "folder")
    assert manifest.name
    assert_storable([manifest.name, manifest.description, manifest.metadata, manifest.problem, manifest.warnings])


def git_log(data):
    with suppress(Refused):
        assert_storable([commit[1:] for commit in log.parse_commits(data)])
    fields = list(log._fields(BytesIO(data)))
    assert fields == data.split(b"\0")[:-1]
    with suppress(Refused):
        assert all(changes for _, changes in log.parse_changes(fields))


def evaluations(data):
    for options in (Options(), Options(metric="taste", direction="lower", threshold=0.5, choose="1")):
        with suppress(Refused):
            report = read_report(data, options.choose)
            results = results_of(report, options)
            assert fingerprint(report, results)
            # The other fields are checked when they are recorded, and name their fault.
            assert_storable([[result.get("result_json"), result["score"]] for result in results])


def migration_rows(data):
    with suppress(Refused):
        rows = read_export(data).rows
        assert all(row.values["slug"] and row.values["content"] for row in rows)
        assert_storable(rows)


def zips(data):
    # A changed name breaks a zip's two copies of it, so the bytes are also tried as names in a sound one.
    names = [name for name in data.replace(b"\0", b"").split(b"\n")[:8] if 3 < len(name) < 600]
    for archive, encoding in ((data, ""), (data, "cp932"), (make_zip([(name, b"x") for name in names]), "")):
        with suppress(Refused):
            skills, left_out = read_skills(archive, encoding)
            paths = [path for folder in skills.values() for path in folder]
            assert all({"", ".", "..", ".git"}.isdisjoint(path.split("/")) for path in paths)
            assert_storable([list(skills), paths, left_out])


def _skill_files():
    cases = json.loads((Path(__file__).parent.parent / "data/skill_cases.json").read_bytes())
    texts = [file.get("text", "") for case in cases for file in case.get("files", [])]
    return [text.encode() for text in texts if "---" in text and len(text) < 2000]


def _json(value):
    return json.dumps(value).encode()


SHA = b"1" * 40
EXPECTATIONS = [{"text": "Greets", "passed": False, "evidence": "No"}]
RUN = {"eval_id": 1, "configuration": "with_skill", "result": {"pass_rate": 0.5, "passed": 1, "total": 2, "tokens": 9}}
PART = {"pass": False, "assertion": {"type": "equals"}}
ROW = {"success": False, "vars": {"a": "\u00e9"}, "cost": 0.1, "gradingResult": {"componentResults": [PART]}}
SKILL = {"id": 1.0, "slug": "tea", "content": "Brew \U0001f375", "metadata": {"a": [1e9]}, "enabled": "t"}

TARGETS = {
    "frontmatter": Target(frontmatter, _skill_files()),
    "git_log": Target(
        git_log,
        [
            b"commit %b\n%b\0Ada\0ada@example.com\x001750000000\0Add tea\n" % (SHA, SHA),
            b"%b\0:000000 100644 %b %b A\0tea/SKILL.md\0" % (SHA, SHA, SHA),
        ],
    ),
    "evaluations": Target(
        evaluations,
        [
            b'<?xml version="1.0" encoding="utf-8"?><testsuite name="s" timestamp="2020-01-01T00:00:00Z">'
            b'<testcase name="a" time="1.5e-3"><failure message="ValueError: x"/></testcase></testsuite>',
            b"<testsuites><testsuite><testcase><skipped/></testcase><testcase/></testsuite></testsuites>",
            b"case,passed,latency_ms,cost,tokens,model\na,yes,1.5,$2,3,x\nb,fail,,,,y\n",
            b"metric;score;threshold;samples;direction\ntask_success_rate;92%;0,8;100;higher\n",
            b"name,score\na,1e3\n",
            _json({"expectations": EXPECTATIONS, "timing": {"executor_duration_seconds": 2}}),
            _json({"runs": [RUN | {"expectations": EXPECTATIONS}], "metadata": {"timestamp": "2020-01-01T00:00Z"}}),
            _json({"results": {"results": [ROW]}, "config": {"description": "s"}}),
        ],
    ),
    "migration_rows": Target(
        migration_rows,
        [
            _json([SKILL]),
            _json({"rows": [SKILL]}),
            _json(SKILL) + b"\n" + _json(SKILL | {"project_uuid": "0" * 32}),
            b'Title\nid,slug,content,metadata\n1,tea,"a\n""b""",{}\n2,pot,c,NULL\n',
            "slug\tcontent\r\ntea\tx\r\n".encode("utf-16"),
        ],
    ),
    "zips": Target(
        zips,
        [
            make_zip({"tea/SKILL.md": "Brew", "tea/é.sh": "x" * 99, "other": ""}),
            make_zip({"SKILL.md": "Brew", b"\x83e.md": "x"}, method=0),
            b"tea/SKILL.md\ntea/a/../b\ntea\\.git\\x\n./tea/\xc3\xa9",
        ],
    ),
}
