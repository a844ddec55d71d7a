import socket
import subprocess
import sys
import threading

import pytest
from pydantic import BaseModel

from genes import llm
from genes.evolver import questions
from genes.llm.agent import MAX_STEPS, LibrarySkill
from skills.folders import File
from tests.model_server import HANG, Raw, needs_sandbox

PROSE = " ".join(dir(str))


class Sum(BaseModel):
    total: int


@pytest.fixture
def client():
    return llm.Client(llm.Budget())


def ask(client):
    return client.ask(Sum, "Add.", "1 + 2")


def test_an_answer_is_parsed_and_counted(model, client):
    model.script(Sum={"total": 3})
    assert ask(client).total == 3
    assert (client.used.input_tokens, client.used.output_tokens, client.budget.used.tokens) == (10, 5, 15)


def test_speaks_anthropics_protocol(model, client, settings):
    settings.MODEL, settings.MODEL_URL = "anthropic:scripted", settings.MODEL_URL.removesuffix("/v1")
    model.script(anthropic={"total": 3})
    assert (ask(client).total, client.used.tokens) == (3, 15)


@pytest.mark.parametrize("fault", [429, 503, Raw("not JSON"), {"total": "many"}])
def test_a_passing_fault_is_retried(model, client, fault):
    model.script(Sum=[fault, {"total": 3}])
    assert ask(client).total == 3


@pytest.mark.parametrize(("status", "cause"), [(429, "limiting requests"), (401, "refused the key"), (500, "failed")])
def test_a_lasting_fault_names_its_cause_but_not_the_key(model, client, settings, status, cause):
    model.script(Sum=status)
    with pytest.raises(llm.ModelFault, match=cause) as fault:
        ask(client)
    assert settings.MODEL_KEY not in str(fault.value)


@pytest.mark.parametrize("reply", [Raw("not JSON"), Raw('{"total": 1', "length"), Raw("")])
def test_an_invalid_or_truncated_answer_is_refused_and_still_counted(model, client, reply):
    model.script(Sum=reply)
    with pytest.raises(llm.BadAnswer):
        ask(client)
    assert client.used.tokens == 15 * len(model.requests)


@pytest.mark.parametrize(
    ("text", "room"),
    [
        ("".join(f"x[{n}] + " for n in range(99)), [400, 400]),
        (PROSE + "".join(f"print(solve({n}))" for n in range(20)), [400, 400]),
        (PROSE, [400, 2000]),
        ("import sys", [400, 2000]),
        ("", [400, 2000]),
    ],
    ids=["a loop", "a loop after a good start", "prose", "code", "reasoning"],
)
def test_an_answer_that_was_cut_off_gets_more_room_unless_it_rambled(model, client, text, room):
    model.script(Script=[Raw(text and '{"python_code": "' + text, "length"), {"python_code": "pass"}])
    assert questions.ask(client, questions.Script, "Write.").python_code == "pass"
    assert model.room == room


def test_a_timeout_is_a_fault(model, client, settings):
    settings.MODEL_TIMEOUT = 0.2
    model.script(Sum=HANG)
    with pytest.raises(llm.ModelFault, match="SKILLGENE_MODEL_TIMEOUT"):
        ask(client)


def test_a_server_that_is_down_is_a_fault(model, client, settings):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        settings.MODEL_URL = f"http://127.0.0.1:{not_listening.getsockname()[1]}/v1"
        with pytest.raises(llm.ModelFault, match="cannot be reached"):
            ask(client)


def test_stop_ends_a_call_that_is_waiting(model, client):
    model.script(Sum=HANG)
    threading.Thread(target=lambda: model.hanging.wait() and client.budget.stop.set(), daemon=True).start()
    with pytest.raises(llm.Stopped):
        ask(client)
    assert len(model.requests) == 1


def test_no_call_starts_past_the_token_budget(model):
    model.script(Sum={"total": 3})
    client = llm.Client(llm.Budget(tokens=15))
    ask(client)
    with pytest.raises(llm.OverBudget, match="15 tokens"):
        ask(client)
    assert len(model.requests) == 1


def test_the_time_budget_ends_a_call_that_is_waiting(model):
    model.script(Sum=HANG)
    with pytest.raises(llm.OverBudget, match="seconds"):
        ask(llm.Client(llm.Budget(seconds=0.5)))


@pytest.mark.parametrize(
    ("name", "url", "advice"),
    [("", "", "Set SKILLGENE_MODEL to"), ("m", "", "Set SKILLGENE_MODEL_KEY"), ("m", "localhost:80", "http://")],
)
def test_missing_settings_are_named(settings, name, url, advice):
    settings.MODEL, settings.MODEL_URL, settings.MODEL_KEY = name, url, ""
    assert advice in llm.missing_setup()


def test_importing_does_not_load_the_provider_library(settings):
    code = "import sys, genes.llm; sys.exit('pydantic_ai' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=settings.BASE_DIR).returncode == 0


def steps(*pairs):
    return [{"action": action, "text": text} for action, text in pairs]


@needs_sandbox
def test_the_agent_works_in_a_shell_that_keeps_its_files(model, client):
    model.script(Step=steps(("run", "rev in.txt >out.txt"), ("run", "cat out.txt"), ("answer", "It is cba.")))
    skill = {"SKILL.md": File(b"Use rev.")}
    transcript = llm.run_agent(client, "Reverse it.", skill=skill, files={"in.txt": File(b"abc\n")})
    assert (transcript.answer, transcript.made) == ("It is cba.", {"out.txt": File(b"cba\n")})
    assert "Use rev." in model.prompts()[0]
    assert model.prompts()[-1].endswith("Exit code 0. Output:\ncba\n")


@needs_sandbox
def test_the_agent_can_load_another_skill(model, client):
    model.script(Step=steps(("load", "nope"), ("load", "pi"), ("run", "cat skills/pi/digits"), ("answer", "ok")))
    library = {"pi": LibrarySkill("Knows pi.", lambda: {"SKILL.md": File(b"See digits."), "digits": File(b"314")})}
    transcript = llm.run_agent(client, "What is pi?", skill=None, library=library)
    assert (transcript.commands[0][1].stdout, transcript.made) == ("314", {})


@needs_sandbox
def test_an_agent_that_never_finishes_is_made_to_answer(model, client):
    model.script(Step=steps(("run", "true")), FinalAnswer={"text": "I give up."})
    transcript = llm.run_agent(client, "Go.", skill=None)
    assert (len(transcript.commands), transcript.answer) == (MAX_STEPS - 1, "I give up.")
