import json
from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genes.actions.evaluate import MAX_RESULT_BYTES
from genes.importers.read import read_report
from genes.importers.results import Options, fingerprint, results_of
from skills.errors import Invalid, TooLarge
from tests.genes.importers.samples import CASES, GRADING, JUNIT, METRICS, benchmark

FILES = [JUNIT, CASES, METRICS, GRADING, benchmark(with_skill=[4, 2])]


def read(data, **options):
    data = data.encode() if isinstance(data, str) else data
    return results_of(read_report(data, options.get("choose", "")), Options(**options))


def figures(result):
    return tuple(result.get(name) for name in ("score", "sample_count", "failure_count", "latency_ms_avg"))


def test_junit_counts_cases_and_leaves_skips_out():
    [result] = read(JUNIT)

    assert figures(result) == (0.5, 2, 1, 1000)
    assert (result["dataset_ref"], result["threshold"]) == ("tides", 1)
    assert result["evaluated_at"] == datetime(2025, 3, 1, 9, tzinfo=UTC)
    assert result["result_summary"] == "1 of 2 passed. 1 skipped."
    failed = {"name": "ports::brést", "passed": False, "failure_class": "Mismatch", "message": "Said 4.1 m"}
    assert result["result_json"]["cases"][0] == failed


def test_junit_in_its_declared_encoding_and_with_a_namespace():
    assert read(JUNIT.replace("utf-8", "ISO-8859-1").encode("latin-1")) == read(JUNIT)
    assert read(JUNIT.replace("<testsuites>", '<testsuites xmlns="urn:x">')) == read(JUNIT)


@pytest.mark.parametrize("escape", ["\x1b", "&#27;", "&#x1B;"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_junit_with_a_terminals_colours(escape, encoding):
    assert read(JUNIT.replace("Said", f"{escape}[1;31mSaid{escape}[0m").encode(encoding)) == read(JUNIT)


def test_a_junit_case_that_fails_only_by_its_status():
    cases = "".join(f'<testcase name="{each}" status="{each}"/>' for each in ("run", "fail", "FAILED", "Skipped"))
    [result] = read(f"<testsuite>{cases}</testsuite>")
    assert (result["sample_count"], result["failure_count"]) == (3, 2)


@pytest.mark.parametrize(("yes", "no"), [("通过", "不通过"), ("是", "否"), ("✅", "❌")])
def test_verdicts_in_chinese_or_as_marks(yes, no):
    assert read(f"case,passed\na,{yes}\nb,{no}\nc,跳过") == read("case,passed\na,pass\nb,fail\nc,skip")


@pytest.mark.parametrize("stamp", ["2025-03-01T10:00:00", "2999-01-01T00:00:00Z", "yesterday"])
def test_a_doubtful_time_is_not_used(stamp):
    assert "evaluated_at" not in read(JUNIT.replace("2025-03-01T10:00:00+01:00", stamp))[0]


def test_a_benchmark_gives_the_skill_and_not_its_baselines():
    text = benchmark(old_skill=[1, 1], with_skill=[4, 2], without_skill=[0, 0])

    assert figures(read(text)[0]) == (0.75, 2, 1, 2000)
    assert read(text, choose="old_skill")[0]["score"] == 0.25


def test_grading_counts_expectations():
    assert figures(read(GRADING)[0]) == (0.5, 2, 1, 12_500)


def test_csv_of_cases_as_a_spreadsheet_saves_it():
    saved = "Case;Passed;Latency (ms);Cost;Failure class\r\ndover;TRUE;500;0,25;\r\n;;;;\r\n"
    saved += "brést; Fail ;1.500,5;0,5;Mismatch\r\n"

    assert figures(read(CASES)[0]) == (0.5, 2, 1, 1000.25)
    assert read(saved.encode("utf-8-sig")) == read(CASES)


@pytest.mark.parametrize(
    ("rows", "latency_ms"),
    [
        ("a;1;1.250;0,5", 1250),
        ("a;1;1,250;0,5", 1.25),
        ("a;1;1,250;0.5", 1250),
        ("a;1;1.250;0.5", 1.25),
        ("a;1;1.250.000;", 1_250_000),
        ("a;1;1 250 ms;NaN", 1250),
    ],
)
def test_a_files_other_numbers_say_which_mark_is_the_decimal_one(rows, latency_ms):
    assert read(f"case;passed;latency_ms;cost\n{rows}")[0]["latency_ms_avg"] == latency_ms


def test_a_point_is_decimal_in_a_file_with_commas_between_cells():
    assert read("case,passed,latency_ms\na,1,1.250")[0]["latency_ms_avg"] == 1.25


def test_rows_of_totals_are_no_cases_but_cases_with_such_a_name_are():
    scores = "case,score\na,4\nb,3\nc,3\n"

    assert read(CASES + "Total,1/2,2000.5,0.75,\n") == read(CASES)
    assert read(scores + "Total:,10\nAverage,3.33\n", metric="tone") == read(scores, metric="tone")
    assert read(CASES + "total,pass,1,1,\n")[0]["sample_count"] == 3
    assert read(scores + "sum,5\n", metric="tone")[0]["sample_count"] == 4


def test_csv_of_metrics_and_a_threshold_for_one_of_them():
    success, latency = read(METRICS.replace("0.92", "92%").replace("1200", '"1,200"'), threshold=0.95)

    assert (success["score"], success["threshold"], success["sample_count"]) == (0.92, 0.95, 1200)
    assert (latency["metric_name"], latency["threshold"]) == ("latency_ms", 500)


def test_a_known_metric_is_found_in_any_case_and_a_custom_one_is_kept():
    results = read("metric,score,threshold\nTask Success Rate,1,\nTone,4,3\n")

    assert [each["metric_name"] for each in results] == ["task_success_rate", "Tone"]


def test_a_lower_is_better_rate_counts_the_failures():
    [result] = read("case,passed\na,1\nb,1\nc,1\nd,0\n", metric="false_trigger_rate")

    assert (result["score"], result["threshold"]) == (0.25, 0)


def test_rows_of_different_subjects_are_not_added_up():
    text = "case,version,passed\na,2,pass\na,1,fail\n"

    assert read(text, choose="1")[0]["score"] == 0
    with pytest.raises(Invalid, match="“choose”: 2; 1"):
        read(text)


def test_bare_scores_need_a_metric():
    text = "case,score\na,4\nb,5\n"

    assert figures(read(text, metric="user_satisfaction")[0]) == (4.5, 2, None, None)
    with pytest.raises(Invalid, match="“metric”"):
        read(text)
    with pytest.raises(Invalid, match="“direction”"):
        read(text, metric="tone", threshold=4)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", FILES, ids=range(len(FILES)))
def test_a_file_saved_on_windows_is_the_same_import(text, encoding):
    def key(data):
        return fingerprint(read_report(data), read(data))

    assert key(text.replace("\n", "\r\n").encode(encoding)) == key(text.encode())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "empty"),
        ("Dear all,\nit works.", "not JUnit XML"),
        (JUNIT[:-30], "cut off"),
        ('<!DOCTYPE x [<!ENTITY a "b">]><testsuite/>', "DOCTYPE"),
        ("<html/>", "not a JUnit report"),
        ("<testsuite><testcase><skipped/></testcase></testsuite>", "every case was skipped"),
        (GRADING[:-5], "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ('{"evals": []}', "cases, not results"),
        ('{"results": {"results": [{"score": 1}]}}', r"results\.results\.0\.success: field required"),
        (benchmark(without_skill=[1]), r"“choose”: 1 \(without_skill\)"),
        (benchmark(short=[1], long=[2]), r"1 \(short\); 2 \(long\)"),
        ("case,passed\n", "no results"),
        ("case,passed\na,maybe\n", "Line 2, column passed: “maybe”"),
        ("case,passed\na,\n", "Line 2, column passed"),
        ("case,latency_ms\na,1\n", "needs a column"),
        ("metric;score\ncost;1,200\n", "could mean 1200 or 1.2000"),
        ("metric;score;samples\ncost;1;1.000\n", "could mean 1000 or 1.0000"),
        ("case;passed;latency_ms\na;1;1.250\n", "could mean 1250 or 1.2500"),
        ("case,passed,suite_version\na,1,old\na,0,new\n", r"1 \(old\); 2 \(new\)"),
        ("metric,score\ncost,inf\n", "must be a number"),
        ("metric,score\ncost,NaN\n", "score is missing"),
        ("metric,score\ncost,1\ncost,2\n", "several rows"),
    ],
    ids=lambda value: value[:30],
)
def test_a_file_that_cannot_be_used_says_why(text, message):
    with pytest.raises(Invalid, match=message):
        read(text)


def test_a_file_past_the_limit_is_refused(settings):
    settings.MAX_FILE_BYTES = 10
    with pytest.raises(TooLarge):
        read(CASES)


def test_a_large_file_counts_every_case_and_keeps_the_failures():
    rows = "".join(f"{'x' * 400}{number},{number < 12_000}\n" for number in range(12_001))
    [result] = read(f"case,passed\n{rows}")

    details = result["result_json"]
    assert (result["sample_count"], details["cases"][0]["passed"]) == (12_001, False)
    assert details["cases_not_kept"] == 12_001 - len(details["cases"]) > 0
    assert len(json.dumps(details)) < MAX_RESULT_BYTES


@given(st.sampled_from(FILES), st.integers(0, 400), st.integers(0, 8), st.text('<>"{}[],;:\n-0e.x\0', max_size=3))
def test_a_damaged_file_is_read_or_refused(text, at, length, patch):
    with suppress(Invalid):
        assert all(isinstance(each["score"], float) for each in read(text[:at] + patch + text[at + length :]))


def test_a_case_with_no_cost_does_not_count_as_free():
    assert read("case,passed,cost\na,pass,0.5\nb,pass,\nc,pass,1.5\n")[0]["cost"] == 3
