"""CPU milliseconds of the Evolution tab and a recommendation: 500 revisions with 10,000 evaluations against 5 with 10.

"Unchanged" repeats a request. "After a result" is the first request once a new evaluation has come in.
"First ever" is a process's first request for that skill.

python -m tests.benchmarks.evidence
"""

import os
import random
import time
from functools import partial
from statistics import median

ROUNDS = 15


def grow(project, revisions, evaluations):
    from genes.actions.evaluate import record_evaluations
    from skills.access import OPERATOR
    from tests.evidence import result
    from tests.factories import fresh, make_gene, make_live, revise

    gene, chance = make_gene(project, f"skill-{revisions}"), random.Random(1)
    chain = [gene.live_revision]
    for number in range(revisions - 1):
        chain.append(revise(gene, f"Text {number}", parent=chain[-1]))
    make_live(chain[-2])
    results = [
        result(chance.randint(70, 99), revision=chain[number % revisions], cost=chance.random(), latency_ms_avg=900)
        for number in range(evaluations)
    ]
    record_evaluations(gene=gene, results=results, actor=OPERATOR)
    return fresh(gene)


def milliseconds(request, before):
    times = []
    for _ in range(ROUNDS):
        before()
        start = time.process_time()
        assert request().status_code == 200
        times.append(time.process_time() - start)
    return 1000 * median(times)


def main():
    from django.core.management import call_command
    from django.test import Client
    from django.test.utils import override_settings

    from genes.actions.projects import ensure_project
    from genes.evidence import cache
    from tests.api_client import Api
    from tests.evidence import score
    from tests.factories import make_member

    call_command("migrate", verbosity=0)
    override_settings(ALLOWED_HOSTS=["testserver"]).enable()
    project = ensure_project(slug="default")
    client, api = Client(), Api(project)
    client.force_login(make_member(project, "reviewer"))
    genes = [grow(project, 5, 10), grow(project, 500, 10_000)]
    requests = {
        "tab": lambda gene: client.get(f"/p/default/skills/{gene.skill_slug}/evolution/"),
        "recommendation": lambda gene: api.get(f"genes/{gene.pk}/recommendation"),
    }
    states = {"unchanged": lambda gene: None, "after a result": lambda gene: score(gene.live_revision, 90)}
    states["first ever"] = lambda gene: cache._slot.cache_clear()
    print(f"{'':32}{'small':>8}{'large':>8}{'ratio':>8}")
    for name, request in requests.items():
        for state, change in states.items():
            small, large = (milliseconds(partial(request, gene), partial(change, gene)) for gene in genes)
            print(f"{f'{name}, {state}':32}{small:8.1f}{large:8.1f}{large / small:8.1f}")


if __name__ == "__main__":
    import django

    os.environ.pop("DATABASE_URL", None)
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tests.settings")
    django.setup()
    main()
