"""How often the evolver really succeeds, judged by cases that it never sees.

    eval "$(.ci/setup.d/model CACHE)"; python -m tests.benchmarks.evolver [NAME ...]

It uses the model in SKILLGENE_MODEL if that is set, else the tests' small one. A model wrote these tasks and cases.
"""

import os
import shlex
import sys
import tempfile
import time
from collections import Counter
from contextlib import nullcontext
from typing import NamedTuple

import django


class Task(NamedTuple):
    """Examples map arguments to output. `shown` ones become the user's criteria; `script` makes it a repair."""

    name: str
    goal: str
    shown: dict[str, str]
    hidden: dict[str, str]
    script: str = ""


def broken(name, goal, line, shown, hidden):
    return Task(name, goal, shown, hidden, f"import sys\n\n{line}\n")


TASKS = [
    Task("shout", "Print a text in upper case", {"hello": "HELLO"}, {"'a b'": "A B", "Zed": "ZED"}),
    Task("mirror", "Print a text backwards", {"stone": "enots"}, {"'ab c'": "c ba", "x": "x"}),
    Task("fahrenheit", "Convert Celsius to Fahrenheit", {"100": "212", "0": "32"}, {"-40": "-40", "35": "95"}),
    Task("gcd", "Print the greatest common divisor of two numbers", {"12 18": "6"}, {"35 21": "7", "9 4": "1"}),
    Task("vowels", "Count the vowels in a word", {"banana": "3", "Echo": "2"}, {"rhythm": "0", "QUEUE": "4"}),
    Task("binary", "Print a number in binary", {"10": "1010"}, {"1": "1", "255": "11111111"}),
    Task("digit-sum", "Print the sum of a number's digits", {"492": "15"}, {"7": "7", "1001": "2"}),
    Task("initials", "Print the initials of a name", {"'Ada King Lovelace'": "AKL"}, {"'Alan Turing'": "AT"}),
    Task(
        "leap",
        "Print yes if a year is a leap year, else no",
        {"2024": "yes", "1900": "no"},
        {"2000": "yes", "2023": "no"},
    ),
    Task("square", "输出一个数的平方", {"7": "49"}, {"12": "144", "-3": "9"}),
    Task("word-count", "Count the words in a text", {}, {"'one two three'": "3", "hi": "1"}),
    Task("cube", "Print the cube of a number", {}, {"4": "64", "-2": "-8"}),
    Task("minutes", "Convert a number of hours to minutes", {}, {"3": "180", "10": "600"}),
    broken(
        "add",
        "It joins the two numbers instead of adding them",
        "print(sys.argv[1] + sys.argv[2])",
        {"2 3": "5"},
        {"10 -4": "6"},
    ),
    broken(
        "root",
        "It crashes instead of printing the square root",
        "print(math.sqrt(float(sys.argv[1])))",
        {"9": "3"},
        {"2.25": "1.5"},
    ),
    broken(
        "triangle",
        "The sum from 1 to n leaves out n",
        "print(sum(range(int(sys.argv[1]))))",
        {"4": "10"},
        {"100": "5050"},
    ),
    broken(
        "largest",
        "It prints the smallest number, not the largest",
        "print(min(map(int, sys.argv[1:])))",
        {"3 9 4": "9"},
        {"10 9": "10"},
    ),
    broken(
        "lower",
        "It should print the text in lower case",
        "print(sys.argv[1].upper())",
        {"HeLLo": "hello"},
        {"'A B'": "a b"},
    ),
    broken(
        "length",
        "It prints the length of the script's name, not of the word",
        "print(len(sys.argv[0]))",
        {"apple": "5"},
        {"ox": "2"},
    ),
]


def evolve(project, task):
    from genes.evolver.start import start_evolution
    from genes.jobs import execute
    from skills.access import OPERATOR
    from tests.factories import make_gene

    gene = make_gene(project, task.name, "Run the script.", {"scripts/main.py": task.script}) if task.script else None
    accept = [
        f"Given {' and '.join(f'`{word}`' for word in shlex.split(given))}, prints `{output}`"
        for given, output in task.shown.items()
    ]
    run = start_evolution(project=project, actor=OPERATOR, goal=task.goal, gene=gene, accept=accept, background=False)
    execute(run)
    return run


def is_right(task, state, draft):
    """The hidden judgement. A skill without a script is judged on what an agent answers with it."""
    from genes import llm
    from genes.evolver.checks import equal
    from genes.models import GeneRevision
    from skills import sandbox
    from skills.store import read_folder

    if not draft or not draft.revision_id:
        return False
    folder = read_folder(GeneRevision.objects.get(pk=draft.revision_id).snapshot)

    def output(given):
        if state.plan.script:
            return sandbox.run(f"python {state.plan.script} {given}", folder).stdout
        try:
            return llm.run_agent(llm.Client(llm.Budget()), given, skill=folder).answer
        except llm.BadAnswer:
            return ""

    return all(equal(output(given), expected) for given, expected in task.hidden.items())


def measure(tasks):
    from genes.actions.projects import ensure_project
    from genes.evolver.state import State

    project, totals = ensure_project(slug="benchmark"), {"new": Counter(), "broken": Counter()}
    own = wall = 0
    for task in tasks:
        cpu_before, started = time.process_time(), time.monotonic()
        run = evolve(project, task)
        own, wall = own + time.process_time() - cpu_before, wall + time.monotonic() - started
        state = State.model_validate(run.state)
        first = next((each for each in state.rounds if each.number == 1 and not each.rejected), None)
        right = is_right(task, state, state.final)
        scores = {
            "one draft": is_right(task, state, first),
            "full loop": right,
            "false pass": bool(state.final) and not right,
        }
        totals["broken" if task.script else "new"].update(
            {"tasks": 1, **{key: int(won) for key, won in scores.items()}}
        )
        print(f"{task.name:12} {state.ending or run.status:12} rounds {len(state.executed)}  {scores}", flush=True)
    for kind, counts in totals.items():
        print(kind, dict(counts))
    print(f"Our own CPU time: {own:.1f} s of {wall:.0f} s ({own / wall:.1%})")


def main():
    with tempfile.TemporaryDirectory() as data:
        os.environ.update(SKILLGENE_DATA_DIR=data, DJANGO_SETTINGS_MODULE="config.settings")
        os.environ.pop("DATABASE_URL", None)
        django.setup()
        from django.conf import settings

        from config.schema import ensure_schema
        from tests.model_server import real_model

        ensure_schema()
        with nullcontext() if settings.MODEL else real_model(settings):
            measure([task for task in TASKS if task.name in sys.argv[1:] or not sys.argv[1:]])


if __name__ == "__main__":
    main()
