"""Small result files, written to the shapes that the tools document."""

import json

JUNIT = """<?xml version="1.0" encoding="utf-8"?>
<testsuites><testsuite name="tides" tests="99" timestamp="2025-03-01T10:00:00+01:00">
<testcase classname="ports" name="dover" time="0.5"/>
<testcase classname="ports" name="brést" time="1.5"><failure message="Said 4.1 m" type="Mismatch"/></testcase>
<testcase classname="ports" name="cork"><skipped/></testcase>
</testsuite></testsuites>
"""
CASES = "case,passed,latency_ms,cost,failure_class\ndover,true,500,0.25,\nbrést,false,1500.5,0.5,Mismatch\n"
METRICS = "metric,score,threshold,samples\ntask_success_rate,0.92,0.9,1200\nlatency_ms,840,500,\n"
GRADING = json.dumps(
    {
        "expectations": [
            {"text": "Names the port", "passed": True, "evidence": "Line 1"},
            {"text": "Gives the height", "passed": False, "evidence": "No height"},
        ],
        "summary": {"passed": 1, "failed": 1, "total": 2, "pass_rate": 0.5},
        "timing": {"executor_duration_seconds": 12.5, "total_duration_seconds": 20},
    }
)


def benchmark(**passes):
    """For each configuration, how many of 4 expectations each of its runs met."""
    runs = [
        {
            "eval_id": number,
            "configuration": name,
            "result": {"pass_rate": met / 4, "passed": met, "total": 4, "time_seconds": 2 * number, "tokens": 100},
        }
        for name, counts in passes.items()
        for number, met in enumerate(counts)
    ]
    return json.dumps({"metadata": {"timestamp": "2025-03-01T10:00:00Z"}, "runs": runs})
