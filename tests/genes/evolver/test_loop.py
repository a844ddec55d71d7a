import json
import threading
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone

from genes.actions.runs import stop_run
from genes.evolver import criteria, document
from genes.models import GeneEvaluation, GeneRevision, Run
from skills.access import OPERATOR
from skills.store import read_folder
from tests.factories import build_context, fresh, make_gene
from tests.model_server import HANG, Raw, needs_sandbox

pytestmark = [needs_sandbox, pytest.mark.django_db]

RIGHT, WRONG = "def solve(n): return n * 2", "def solve(n): return n + 2"
DOUBLE = ("--task", "Print twice a number", "--accept", "Given 21, prints 42")
BROKEN = {"scripts/twice.py": "import sys\nprint(int(sys.argv[1]) + 2)\n", "notes.txt": "keep me"}
MENDED = "import sys\nprint(int(sys.argv[1]) * 2)"
QUICK_TEST = "## Quick test\n\n```bash\npython scripts/twice.py {}\n```\n\nExpected output: `{}`"


def code(*sources):
    return [{"python_code": source} for source in sources]


def findings(*plans):
    return [{"cause": "wrong output", "plan": plan} for plan in plans]


@pytest.fixture(autouse=True)
def _usual_answers(model, monkeypatch):
    monkeypatch.setattr(criteria, "SETTLE_SECONDS", 0)
    model.script(
        Outline={"name": "Double It", "description": "Doubles a number.", "input": "nothing"},
        Method={"method": "python"},
        Approach={"kind": "value"},
        Finding=findings("Multiply.", "Multiply by two.", "Use *."),
    )


def evolve(*arguments):
    out = StringIO()
    try:
        call_command("evolve_skill", *arguments, "--json", stdout=out, stderr=StringIO())
        exited_zero = True
    except CommandError:
        exited_zero = False
    report = json.loads(out.getvalue())
    assert report["passed"] == exited_zero
    waiting = [revision.pk for revision in GeneRevision.objects.filter(origin="evolver", trial=False)]
    assert waiting == ([report["revision_id"]] if report["passed"] else [])
    return report


def result_of(report):
    return read_folder(GeneRevision.objects.get(pk=report["revision_id"]).snapshot)


def repair(*more):
    return evolve("--skill", "twice", "--problem", "It gives wrong results", *more)


def test_a_task_becomes_a_tested_revision_that_waits_for_review(model, project):
    model.script(Function=code(WRONG, RIGHT))
    report = evolve(*DOUBLE)

    assert (report["stop"], report["skill"], report["rounds"]) == ("passed", "double-it", 2)
    revisions = GeneRevision.objects.order_by("version")
    evaluations = [each.evaluations.get() for each in revisions]
    assert [(each.result_json["stdout"], each.passed) for each in evaluations] == [
        ("23\n", False),
        ("42\n", True),
        ("42\n", True),
    ]
    assert revisions[0].gene.waiting_revision_id == report["revision_id"]
    assert build_context(project.pk) == []
    text = document.text_of(result_of(report))
    assert f"- [x] Given 21, prints 42 (verified {timezone.localdate()})" in text
    assert document.read(text, document.PITFALLS) == "- wrong output: Multiply."
    assert "passed in round 2" in document.read(text, document.HISTORY)
    assert "The output was `23`, but it should be `42`." in model.prompts("Function")[1]


def test_a_chinese_task_gets_a_chinese_skill_and_report(model):
    model.script(Function=code(RIGHT))
    report = evolve("--task", "输出一个数的两倍", "--accept", "输入 21 时，输出 42")
    headings = [line for line in document.text_of(result_of(report)).splitlines() if line.startswith("## ")]
    assert " ".join(headings).replace("## ", "") == "适用场景 前置条件 执行协议 快速测试 常见陷阱 验收清单 进化历史"
    assert "**最终状态**: 通过 ✅" in report["markdown"]


def test_stops_at_the_limit_on_rounds(model):
    model.script(Function=code(WRONG, "def solve(n): return n + 3"))
    report = evolve(*DOUBLE, "--max-iter", "2")
    assert (report["stop"], report["rounds"], fresh(GeneRevision.objects.first().gene).waiting_revision) == (
        "max_iter",
        2,
        None,
    )
    assert report["unsolved"] == ["Given 21, prints 42: The output was `24`, but it should be `42`."]
    assert "## Diagnosis of round 2" in report["markdown"]
    assert report["needs"]


def test_stops_when_the_diagnosis_repeats(model):
    model.script(Function=code(WRONG, "def solve(n): return n + 3"), Finding=findings("Add more.", "add more"))
    report = evolve(*DOUBLE)
    assert (report["stop"], report["rounds"]) == ("stale", 2)


def test_failed_self_checks_use_no_round_and_have_their_own_limit(model):
    model.script(Function=code("def solve(n) return", "def solve(n): return twice(n)", RIGHT))
    assert evolve(*DOUBLE, "--logic-check-max", "2")["stop"] == "self_check"
    assert not GeneRevision.objects.exists()

    model.script(Function=code("def solve(n) return", "def solve(n): return twice(n)", RIGHT))
    assert evolve(*DOUBLE, "--max-iter", "1")["passed"]


def test_a_repeated_draft_is_not_run_again(model):
    model.script(Function=code("import math\n" + WRONG, "import math \n\n" + WRONG))
    report = evolve(*DOUBLE)
    assert (report["stop"], report["rounds"], len(model.prompts("Function"))) == ("self_check", 1, 6)


@pytest.mark.django_db(transaction=True)
def test_stop_then_resume_asks_nothing_twice(model):
    def stop():
        model.hanging.wait(120)
        stop_run(run=Run.objects.get(), actor=OPERATOR)
        connection.close()

    model.script(Function=[*code(WRONG), HANG, *code(RIGHT)])
    stopper = threading.Thread(target=stop)
    stopper.start()
    report = evolve(*DOUBLE)
    stopper.join()
    assert (report["stop"], report["rounds"]) == ("stopped", 1)

    assert evolve("--resume", report["run_id"])["passed"]
    assert [name for name, _ in model.requests] == ["Outline", "Function", "Finding", "Function", "Function"]
    assert GeneEvaluation.objects.count() == 3


@pytest.mark.parametrize(("fault", "reason"), [(429, "limiting requests"), (500, "failed"), (HANG, "TIMEOUT")])
def test_a_provider_fault_pauses_the_run(model, settings, fault, reason):
    def fail(prompt):
        return fault

    settings.MODEL_TIMEOUT = 1 if fault is HANG else 300
    model.script(Outline=fail)
    report = evolve(*DOUBLE)
    assert report["status"] == "paused"
    assert reason in report["reason"]


@pytest.mark.parametrize("answer", [Raw("I cannot."), Raw('{"python_code": "def', "length")])
def test_invalid_or_truncated_drafts_count_as_failed_self_checks(model, answer):
    model.script(Function=answer)
    assert evolve(*DOUBLE, "--logic-check-max", "2")["stop"] == "self_check"


def test_the_token_budget_pauses_the_run(model, settings):
    settings.RUN_TOKENS = 30
    model.script(Function=code(WRONG))
    report = evolve(*DOUBLE)
    assert (report["status"], report["tokens"], report["rounds"]) == ("paused", 30, 1)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import no_such_package", "missing dependency"),
        ("import os; os.environ['SHOP_API_KEY']", "missing credential or permission"),
        ("raise ConnectionRefusedError", "external service unavailable"),
        ("'é'.encode('ascii')", "environment or encoding"),
        ("print(42); 1 / 0", "script error"),
        ("print(41)", "wrong output"),
    ],
)
def test_the_root_cause_follows_the_evidence(model, source, cause):
    model.script(Script=code(source))
    report = evolve("--task", "Print the answer", "--accept", "Prints 42", "--max-iter", "1")
    assert [each["cause"] for each in report["diagnoses"]] == [cause]


def test_a_draft_that_breaks_a_constraint_is_sent_back_and_an_unchecked_one_is_named(model):
    model.script(Function=code("def solve(n): return eval(f'{n} * 2')", RIGHT))
    report = evolve(*DOUBLE, "--constraint", "Do not use `eval`", "--constraint", "Keep it simple")

    assert (report["passed"], report["rounds"]) == (True, 1)
    assert "eval" not in document.text_of(result_of(report), "scripts/main.py")
    assert "main.py uses eval" in model.prompts("Function")[1]
    assert [limit for limit in report["limits"] if "constraint" in limit] == [
        "No check enforces this constraint: Keep it simple"
    ]


def test_a_repair_that_keeps_breaking_a_constraint_never_passes(model, project):
    make_gene(project, "twice", "# Twice\n\nRun `scripts/twice.py`.", BROKEN)
    model.script(Script=code(MENDED))
    report = repair("--accept", "Given 21, prints 42", "--constraint", "Use `float`", "--logic-check-max", "1")
    assert report["stop"] == "self_check"
    assert "This breaks the constraint: Use `float`" in report["unsolved"][-1]


def test_what_a_script_prints_cannot_steer_the_terminal(model):
    model.script(Script=code("print(chr(27) + '[2J')"))
    out = StringIO()
    with pytest.raises(CommandError):
        call_command("evolve_skill", "--task=Answer", "--accept=Prints 42", "--max-iter=1", stdout=out, stderr=out)
    assert "The output was `\\x1b[2J`" in out.getvalue()


def test_a_script_that_ignores_its_input_does_not_pass(model):
    model.script(Function=code("def solve(n): return 42"))
    assert "same whatever its arguments" in evolve(*DOUBLE, "--max-iter", "1")["unsolved"][0]


def test_a_script_that_singles_out_the_example_is_sent_back(model):
    model.script(Function=code("def solve(n): return 42 if n == 21 else n"))
    assert "special case" in evolve(*DOUBLE, "--logic-check-max", "1")["unsolved"][0]


def test_a_skill_that_fails_once_finalised_does_not_pass(model):
    model.script(Script=code("print(0 if '[x]' in open('SKILL.md').read() else 42)"))
    report = evolve("--task", "Print the answer", "--accept", "Prints 42", "--max-iter", "1")
    assert (report["stop"], GeneEvaluation.objects.filter(passed=False).count()) == ("max_iter", 1)


def test_a_reference_must_compute_a_steady_value_which_the_drafter_never_sees(model):
    model.script(
        ShortReference=code("print(5050)", "import random; print(random.random())"),
        Reference=code("print()", "print(sum(range(101)))"),
        Script=code("print(sum(range(100)))", "print('Sum:', 100 * 101 // 2)"),
    )
    report = evolve("--task", "Print Gauss's sum", "--accept", "The output holds the sum of the first hundred numbers")
    assert (report["passed"], report["rounds"]) == (True, 2)
    assert "range(101)" in report["checks"][0]["expected"]
    assert not any("5050" in prompt or "range(101)" in prompt for prompt in model.prompts())


def test_a_rule_that_holds_for_anything_is_rejected(model):
    model.script(
        Approach={"kind": "rule"},
        Rule=code(
            "def check(output): return True",
            "def check(output): return len(output) > 0",
            "def check(output) return",
            "def check(output): return 'id' in json.loads(output)",
        ),
        Script=code("print('{\"id\": 1}')"),
    )
    report = evolve("--task", "Print a record", "--accept", "The output is JSON with an id")
    assert (report["passed"], len(model.prompts("Rule"))) == (True, 4)


@pytest.mark.parametrize("criterion", ["The output matches `.*`", "The output matches `(`", "It sounds about right"])
def test_without_a_trustworthy_check_nothing_is_drafted(model, criterion):
    model.script(ShortReference=code("print('right')"), Reference=code("1 / 0"))
    report = evolve("--task", "Print a record", "--accept", criterion)
    assert (report["stop"], report["rounds"]) == ("no_criteria", 0)
    assert criterion in report["unsolved"][0]


def test_generated_examples_are_confirmed_and_one_is_held_out(model):
    examples = [{"input": given, "output": output} for given, output in (("3", "6"), ("4", "9"), ("617", "1234"))]
    model.script(
        Outline={"name": "double", "description": "Doubles.", "input": "numbers"},
        Examples={"examples": examples},
        Function=code(RIGHT, "def solve(n): return n + 3", RIGHT),
    )
    report = evolve("--task", "Print twice a number")
    assert [(check["expected"], check["held_out"]) for check in report["checks"]] == [("6", False), ("1234", True)]
    assert (report["passed"], report["rounds"]) == (True, 2)
    assert not any("617" in prompt or "1234" in prompt for prompt in model.prompts())


def test_a_task_that_turns_out_to_take_input_gets_examples_despite_an_answer_that_rambles(model):
    examples = [{"input": "3", "output": "6"}, {"input": "5", "output": "10"}]
    model.script(
        ShortReference=code(RIGHT),
        Examples=[*[Raw('{"examples": [' + '{"input": "1"}, ' * 99, "length")] * 3, {"examples": examples}],
        Function=code(RIGHT),
    )
    assert evolve("--task", "Print twice a number")["passed"]
    assert (len(model.prompts("ShortReference")), model.prompts("Reference")) == (1, [])


def test_criteria_that_ignore_content_get_a_generated_check(model):
    reference = "import platform, random; print('System:', platform.system(), random.random())"
    model.script(ShortReference=code(reference), Script=code("print('fine')", "import os; print(os.uname().sysname)"))
    report = evolve("--task", "Print the kernel's name", "--accept", "It runs without errors")
    assert [check["kind"] for check in report["checks"]] == ["succeeds", "reference"]
    assert (report["passed"], report["rounds"]) == (True, 2)


def test_an_existing_skill_gets_a_minimal_edit_and_nothing_live_changes(model, project):
    gene = make_gene(project, "twice", "# Twice\n\nRun `scripts/twice.py`.", BROKEN)
    before, start = build_context(project.pk), read_folder(gene.live_revision.snapshot)
    model.script(Script=code(MENDED))
    report = repair("--accept", "Given 21, prints 42")

    after, final = result_of(report), GeneRevision.objects.get(pk=report["revision_id"])
    assert after["SKILL.md"].data.startswith(start["SKILL.md"].data)
    assert (after["notes.txt"], after["scripts/twice.py"].data.decode()) == (start["notes.txt"], MENDED + "\n")
    assert "python scripts/twice.py 21" in document.read(document.text_of(after), document.QUICK_TEST)
    assert (final.parent_revision, final.parent_edges.get().parent_revision.version) == (gene.live_revision, 2)
    assert (build_context(project.pk), fresh(gene).waiting_revision) == (before, final)


def test_without_criteria_the_skills_quick_test_decides(model, project):
    make_gene(project, "twice", QUICK_TEST.format(5, 10), BROKEN)
    model.script(Script=code(MENDED))
    report = repair()
    assert [(check["source"], check["expected"]) for check in report["checks"]] == [("quick test", "10")]
    assert report["passed"]


def test_what_worked_must_keep_working(model, project):
    make_gene(project, "twice", QUICK_TEST.format(2, 4), BROKEN)
    model.script(Script=code("import sys\nprint(int(sys.argv[1]) + 21)", MENDED))
    assert repair("--accept", "Given 21, prints 42")["rounds"] == 2


def test_a_problem_that_no_check_shows_is_never_called_fixed(model, project):
    make_gene(project, "twice", QUICK_TEST.format(2, 4), BROKEN)
    examples = [{"input": "1", "output": "3"}, {"input": "5", "output": "7"}]
    model.script(Examples={"examples": examples}, Function=code(WRONG))
    report = repair()
    assert (report["stop"], report["rounds"]) == ("no_criteria", 0)


def test_instructions_are_tested_by_an_agent_that_cannot_see_the_test(model, project):
    make_gene(project, "twice", "## Steps\n\nGreet the user.\n\n## Notes\n\nBe brief.")
    model.script(
        UserRequest={"request": "Hi!"},
        Step=lambda prompt: {"action": "answer", "text": "Ahoy, sailor" if "pirate" in prompt else "Hello"},
        Finding={"cause": "wrong instructions", "plan": "Name the style."},
        Edits=[{"edits": [{"old": "missing", "new": "x"}]}, {"edits": [{"old": "the user.", "new": "like a pirate."}]}],
    )
    report = repair("--accept", "The answer contains `Ahoy`")
    assert "## Steps\n\nGreet like a pirate.\n\n## Notes\n\nBe brief." in document.text_of(result_of(report))
    assert not any("Ahoy" in prompt for prompt in model.prompts("Step"))


def test_a_draft_that_does_worse_on_held_back_cases_is_not_kept(model, project):
    cases = [{"id": n, "prompt": f"Question {n}?", "assertions": [{"contains": "please"}]} for n in range(4)]
    make_gene(project, "twice", "## Steps\n\nBe polite.", {"evals/evals.json": json.dumps({"evals": cases})})

    def answer(prompt):
        return {"action": "answer", "text": f"{'Ahoy' * ('pirate' in prompt)} {'please' * ('polite' in prompt)}"}

    model.script(
        Step=answer,
        Edits=[{"edits": [{"old": "Be polite.", "new": new}]} for new in ("Be a pirate.", "Be a polite pirate.")],
    )
    report = repair("--accept", "Given `Hi`, the answer contains `Ahoy`")

    assert (report["passed"], report["rounds"]) == (True, 2)
    rejected, kept = GeneRevision.objects.filter(trial=True).order_by("version")
    assert (rejected.evaluations.get().passed, kept.parent_revision.version) == (False, 1)
    assert "0 of 2 passed" in rejected.evaluations.get().result_summary
    drafting = " ".join(model.prompts("Finding") + model.prompts("Edits"))
    assert sum(case["prompt"] in drafting for case in cases) == 2
    assert "made it worse" in model.prompts("Edits")[1]


def test_a_skill_whose_cases_are_broken_is_refused(model, project):
    make_gene(project, "twice", files={"evals/evals.json": "{"})
    with pytest.raises(CommandError, match="not valid JSON"):
        call_command("evolve_skill", "--skill", "twice", "--problem", "Slow")
    assert not Run.objects.exists()


def test_a_new_skill_can_be_instructions_alone(model):
    model.script(
        Method={"method": "writing"},
        Criteria={"criteria": ["The reply apologises"]},
        UserRequest={"request": "My parcel is late."},
        Rule=code("def check(output): return 'parcel' in output", "def check(output): return 'apolog' in output"),
        Procedure={"steps": ["Apologise first.", "Offer a remedy."]},
        Step={"action": "answer", "text": "We apologise."},
    )
    report = evolve("--task", "Reply to complaints")
    assert list(result_of(report)) == ["SKILL.md"]
    assert "apolog" in report["checks"][0]["expected"]


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (["--task", " "], "task: must not be blank"),
        (["--task", "x", "--max-iter", "0"], "between 1 and 50"),
        (["--task", "x", "--problem", "y"], "either --task"),
        (["--skill", "tide-table"], "either --task"),
        (["--skill", "nope", "--problem", "y"], "no skill 'nope'"),
        (["--resume", "nope"], "no run 'nope'"),
        (["--resume", "nope", "--accept", "Prints 1"], "--accept: a run keeps"),
    ],
)
def test_bad_input_is_refused_before_any_call(model, gene, arguments, error):
    with pytest.raises(CommandError, match=error):
        call_command("evolve_skill", *arguments)
    assert (model.requests, Run.objects.count()) == ([], 0)
