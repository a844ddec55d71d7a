"""The whole loop with SmolLM2-360M. No prompt of a first round holds a date, so every day gives the same answers."""

import json
from io import StringIO

import pytest
from django.core.management import call_command
from django.utils import timezone

from genes.models import GeneRevision
from skills import sandbox
from skills.store import read_folder
from tests.model_server import needs_real_model, needs_sandbox, real_model

ENGLISH = (
    "Create a skill that prints the current system time (in Python)",
    "SKILL.md exists and is well formed (with frontmatter and an acceptance checklist)",
    "After running the quick test, the output contains today's date (format YYYY-MM-DD)",
    "The date in the output matches the system's actual date (content check)",
)
CHINESE = (
    "创建一个技能，能输出当前系统时间（Python 实现）",
    "SKILL.md 文件存在且格式正确（含 frontmatter、验收清单）",
    "按快速测试步骤运行后，输出包含今天日期（格式 YYYY-MM-DD）",
    "输出中日期与系统实际日期一致（内容正确性验证）",
)


@needs_sandbox
@needs_real_model
@pytest.mark.parametrize("request_lines", [ENGLISH, CHINESE], ids=["English", "Chinese"])
def test_a_small_real_model_makes_a_skill_that_tells_the_time(db, settings, request_lines):
    task, *criteria = request_lines
    out, first_day = StringIO(), timezone.localdate()
    with real_model(settings):
        accept = [f"--accept={criterion}" for criterion in criteria]
        call_command("evolve_skill", "--task", task, *accept, "--max-iter=3", "--json", stdout=out)

    revision = GeneRevision.objects.get(pk=json.loads(out.getvalue())["revision_id"])
    folder = read_folder(revision.snapshot)
    outputs = [revision.evaluations.get().result_json["stdout"], sandbox.run("python scripts/main.py", folder).stdout]
    days = {str(first_day), str(timezone.localdate())}
    assert all(any(day in output for day in days) for output in outputs)
    assert str(first_day.year).encode() not in folder["scripts/main.py"].data
    assert revision.gene.waiting_revision == revision
