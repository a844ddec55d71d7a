import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from genes.jobs import execute
from genes.models import GeneEvaluation, Run
from genes.runner.cases import CASES_FILE
from tests.factories import make_gene, revise
from tests.model_server import Raw, needs_real_model, needs_sandbox, real_model, scripted_model

pytestmark = [needs_sandbox, pytest.mark.django_db(transaction=True)]

PAGE = "/p/default/skills/tide-table/cases/"
EASY = {"id": "easy", "prompt": "Which port?", "expectations": [{"contains": "dover"}]}
HARD = {"id": "hard", "prompt": "How high?", "expectations": ["Gives SECRET-HEIGHT", {"omits": "sorry"}]}


def evals(*cases):
    return {CASES_FILE: json.dumps({"evals": cases})}


def answer(text):
    return {"action": "answer", "text": text}


def agent(prompt):
    return answer("Dover, 6 m" if "Give heights" in prompt else "Dover" if "Name ports" in prompt else "Sorry")


@pytest.fixture
def model(settings):
    with scripted_model(settings) as model:
        model.script(Step=agent, Grading=lambda prompt: {"check_1": {"reason": "Looked", "met": "6 m" in prompt}})
        yield model


@pytest.fixture
def gene(project):
    """v1 is live. v2 is better, and has dropped the hard case."""
    gene = make_gene(project, body="Name ports.", files=evals(EASY, HARD))
    revise(gene, "Give heights.", evals(EASY))
    return gene


def evaluate(*options):
    out = StringIO()
    call_command("evaluate_skill", "tide-table", *options, stdout=out, stderr=StringIO())
    return json.loads(out.getvalue()) if "--json" in options else out.getvalue()


def recorded():
    return list(GeneEvaluation.objects.order_by("revision__version"))


def test_three_sides_run_the_live_revisions_cases(model, gene):
    report = evaluate("--json", "--check")

    rates = {name: side["pass_rate"] for name, side in report["sides"].items()}
    assert rates == {"candidate": 1, "live": 0.5, "no_skill": 0}
    live, candidate = recorded()
    assert [(each.score, each.sample_count, each.passed) for each in recorded()] == [(0.5, 2, False), (1, 2, True)]
    assert live.dataset_version == candidate.dataset_version != ""
    assert live.latency_ms_avg > 0
    details = live.result_json
    assert (details["tokens"], details["failure_classes"]) == (30, {"incomplete output": 1})
    assert [each["by_model"] for each in details["cases"][0]["verdicts"]] == [True, False]
    assert report["tokens"] == 9 * 15


def test_the_live_revision_alone_is_compared_with_no_skill(model, gene):
    text = evaluate("--revision", "1")

    assert "unmet: Gives SECRET-HEIGHT" in text
    assert "Not passed: v1 passed 1 of 2; no skill passed 0 of 2." in text
    assert len(recorded()) == 1
    with pytest.raises(CommandError, match="Not passed"):
        evaluate("--revision", "1", "--check")


def test_a_case_sees_its_inputs_but_no_answers_and_nothing_from_another(model, project):
    first = HARD | {"files": ["files/table.txt"]}
    second = EASY | {"expectations": [{"command": "test -f left-behind && grep -q Dover answer.txt"}]}
    files = {**evals(first, second), "evals/files/table.txt": "THE-INPUT", "evals/golden.txt": "SECRET-HEIGHT"}
    make_gene(project, files=files)
    look = {"action": "run", "text": "grep -r '' .; echo LEFT$((6*7)) > left-behind"}
    model.script(Step=lambda prompt: answer("Dover") if "You ran" in prompt else look)

    report = evaluate("--json")

    seen = model.prompts("Step")
    assert ["THE-INPUT" in prompt for prompt in seen[1::2]] == [True, True, False, False]
    assert not [prompt for prompt in seen if "SECRET-HEIGHT" in prompt or "LEFT42" in prompt]
    assert report["cases"][1]["sides"]["candidate"]["passed"]


@pytest.mark.parametrize("schema", ["Step", "Grading"])
def test_a_provider_fault_pauses_and_resuming_repeats_nothing_graded(model, gene, schema):
    working = model.replies[schema][0]
    model.script(**{schema: lambda prompt: 429 if "How high?" in prompt else working(prompt)})
    with pytest.raises(CommandError, match="--resume"):
        evaluate()
    assert (Run.objects.get().status, recorded()) == ("paused", [])

    model.script(**{schema: working})
    evaluate("--resume", Run.objects.get().pk)

    assert [each.score for each in recorded()] == [0.5, 1]
    assert sum("Which port?" in prompt for prompt in model.prompts()) == 3


def test_an_unusable_answer_is_no_failure_and_no_way_to_pass(model, gene):
    cut = Raw('{"action": "answer", "te', "length")
    model.script(Step=lambda prompt: cut if "How high?" in prompt and "Give heights" in prompt else agent(prompt))

    assert not evaluate("--json")["passed"]
    assert [(each.sample_count, each.failure_count, each.passed) for each in recorded()] == [(1, 0, None)] * 2

    model.script(Step=agent)
    evaluate()
    assert len({each.dataset_version for each in recorded()}) == 2


def test_nothing_is_recorded_without_a_usable_answer_or_with_another_model(model, gene, settings):
    model.script(Step=Raw("no", "length"))
    with pytest.raises(CommandError, match="No case could be graded"):
        evaluate()
    settings.MODEL = "another"
    with pytest.raises(CommandError, match="began with the model scripted"):
        evaluate("--resume", Run.objects.get().pk)
    assert recorded() == []


def test_a_repair_of_broken_live_cases_can_be_tested(model, project):
    revise(make_gene(project, files={CASES_FILE: "{"}), "Name ports.", evals(EASY))

    assert evaluate("--json")["cases_from_version"] == 2
    with pytest.raises(CommandError, match="not valid JSON"):
        evaluate("--revision", "1")


def test_what_is_missing_is_named(project, client_as, settings):
    settings.MODEL = ""
    gene, client = make_gene(project), client_as("editor")
    assert "has no cases yet" in client.get(PAGE).text
    revise(gene, files=evals(EASY))

    assert "SKILLGENE_MODEL" in client.get(PAGE).text
    with pytest.raises(CommandError, match="SKILLGENE_MODEL"):
        evaluate()


def test_the_button_starts_one_run_and_its_page_follows_it(model, gene, client_as):
    client = client_as("editor")
    address = client.post(PAGE, {"threshold": "0.5"}).url

    assert client.post(PAGE, {"threshold": "0.5"}).url == address
    assert "Waiting for a worker" in client.get(address).text
    execute(Run.objects.get())
    assert "v2 passed 2 of 2; v1 (live) passed 1 of 2; no skill passed 0 of 2" in client.get(address).text
    assert {(each.submitted_by, each.passed) for each in recorded()} == {("editor", True)}


@needs_real_model
def test_a_real_model_does_better_with_the_skill(project, settings):
    case = {"prompt": "What is the name of our harbour?", "expectations": [{"contains": "Quillhaven"}]}
    make_gene(project, body="The name of our harbour is Quillhaven. Answer at once.", files=evals(case))

    with real_model(settings):
        sides = evaluate("--json")["sides"]

    assert (sides["candidate"]["passed"], sides["no_skill"]["passed"]) == (1, 0)
