"""Files that the real tools write."""

import json
import os
import subprocess
import sys

import pytest

from genes.importers.read import read_report
from genes.importers.results import Options, results_of
from skills.errors import Invalid
from tests.model_server import needs_sandbox

TESTS = """
import pytest

@pytest.fixture
def broken(): raise OSError("no table")

@pytest.mark.parametrize("port", ["Dover", "青岛", "<Cork>"])
def test_port(port): assert port != "<Cork>"
def test_raises(): {}["tide"]
def test_setup(broken): pass
@pytest.mark.skip
def test_skipped(): pass
@pytest.mark.xfail
def test_known(): assert False
"""
CONFIG = {
    "description": "Tide answers",
    "prompts": ["High water at {{port}}", "Low water at {{port}}"],
    "providers": ["echo"],
    "tests": [
        {"description": "names the port", "vars": {"port": "Dover"}, "assert": [{"type": "contains", "value": "Dov"}]},
        {"vars": {"port": "Brest"}, "assert": [{"type": "icontains", "value": "high"}]},
        {"vars": {"port": "Oban"}, "options": {"transform": "undefinedName"}},
    ],
}


def test_pytest(tmp_path):
    (tmp_path / "test_tides.py").write_text(TESTS, "utf-8")
    line = [sys.executable, "-m", "pytest", "--junitxml=results.xml", "-o", "junit_suite_name=tides"]
    subprocess.run(line, cwd=tmp_path, env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}, capture_output=True)

    [result] = results_of(read_report((tmp_path / "results.xml").read_bytes()), Options())

    assert result["dataset_ref"] == "tides"
    assert (result["score"], result["result_summary"]) == (0.4, "2 of 5 passed. 2 skipped.")
    assert result["result_json"]["failure_classes"] == {"AssertionError": 1, "KeyError": 1, "error": 1}
    assert result["result_json"]["cases"][0]["name"] == "test_tides::test_port[<Cork>]"


@needs_sandbox
@pytest.mark.skipif("SKILLGENE_TEST_PROMPTFOO" not in os.environ, reason="no promptfoo: see .ci/setup.d/promptfoo")
def test_promptfoo(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps(CONFIG))
    off = {f"PROMPTFOO_DISABLE_{name}": "1" for name in ("TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION")}
    # With telemetry off it still reports that once, so it gets no network.
    line = ["bwrap", "--unshare-net", "--dev-bind", "/", "/", os.environ["SKILLGENE_TEST_PROMPTFOO"]]
    line += ["eval", "-c", "config.json", "-o", "results.json", "--no-cache", "--no-share", "--repeat", "2"]
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), **off}
    done = subprocess.run(line, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (tmp_path / "results.json").exists(), done.stdout + done.stderr
    data = (tmp_path / "results.json").read_bytes()

    with pytest.raises(Invalid, match=r"1 \(echo: High water at {{port}}\); 2 \(echo: Low water"):
        read_report(data)
    [high], [low] = (results_of(read_report(data, choice), Options()) for choice in "12")

    assert (high["score"], low["score"], low["sample_count"]) == (4 / 6, 2 / 6, 6)
    assert low["dataset_ref"] == "Tide answers"
    assert low["result_json"]["failure_classes"] == {"icontains": 2, "error": 2}
    names = {case["name"] for case in low["result_json"]["cases"]}
    assert names == {"names the port: port=Dover", "port=Brest", "port=Oban"}
