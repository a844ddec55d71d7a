"""How often the test of an experiment errs, by seeded simulation, and what experiments cost a real server.

python -m tests.benchmarks.experiments [simulation] [context] [page]
"""

import random
import statistics
import subprocess
import sys
import tempfile
import time

import httpx

from genes.evidence.statistics import Rate, Verdict, compare_rates
from genes.experiments.sequential import Count, split_is_off, winner
from skills.delivery.split import Split
from tests.benchmarks.delivery import GENERATE
from tests.server import Server

RUNS, LOOK_EVERY = 1000, 10
SKILLS, BATCH = 200, 1000
PASSWORD = "only for this benchmark"


def looks(seed, rates, weights, subjects):
    """The arms' counts at each look."""
    generator, split = random.Random(seed), Split(f"experiment-{seed}", weights)
    samples, successes = [0] * len(rates), [0] * len(rates)
    for number in range(1, subjects + 1):
        arm = split.position(f"user-{number}")
        samples[arm] += 1
        successes[arm] += generator.random() < rates[arm]
        if number % LOOK_EVERY == 0:
            yield number, list(map(Count, samples, successes))


def simulate_equal(rates, weights, subjects):
    named = warned = fooled = 0
    for seed in range(RUNS):
        history = [counts for _, counts in looks(seed, rates, weights, subjects)]
        named += any(winner(counts) is not None for counts in history)
        warned += any(split_is_off([count.samples for count in counts], weights) for counts in history)
        pairs = ([Rate(count.rate, count.samples) for count in counts[:2]] for counts in history)
        fooled += any(compare_rates(*pair) != Verdict.UNCLEAR for pair in pairs)
    print(
        f"rates {rates}, weights {weights}, {subjects:,} subjects: ever a winner {named / RUNS:.1%}, "
        f"ever a warning on the split {warned / RUNS:.1%}; a fixed-sample test of the first two {fooled / RUNS:.1%}"
    )


def simulate_unequal(rates, subjects):
    found = []
    for seed in range(RUNS):
        verdicts = ((number, winner(counts)) for number, counts in looks(seed, rates, [1] * len(rates), subjects))
        number, arm = next((each for each in verdicts if each[1] is not None), (None, None))
        if arm == rates.index(max(rates)):
            found.append(number)
    share, median = len(found) / RUNS, statistics.median(found)
    print(f"rates {rates}, {subjects:,} subjects: found {share:.1%}, at a median of {median:,.0f} subjects")


def simulation():
    simulate_equal([0.6, 0.6], [1, 1], 2000)
    simulate_equal([0.9, 0.9], [9, 1], 1000)
    simulate_equal([0.5] * 4, [1] * 4, 1000)
    simulate_unequal([0.6, 0.85], 1000)
    simulate_unequal([0.6, 0.6, 0.85], 1000)
    simulate_unequal([0.7, 0.8], 5000)


class Project:
    def __init__(self, server):
        subprocess.run([*GENERATE, str(SKILLS)], env=server.env, check=True, stdout=subprocess.DEVNULL)
        token = server.run("create_token", "bench", "--role", "owner").strip()
        self.http = httpx.Client(base_url=server.url, headers={"Authorization": f"Bearer {token}"}, timeout=600)
        self.root = "/projects/" + self.http.get("/projects").json()["items"][0]["project_uuid"]
        self.idle = self.get("context").json()["skills"]
        server.env["DJANGO_SUPERUSER_PASSWORD"] = PASSWORD
        server.run("createsuperuser", "--no-input", "--username", "bench", "--email", "")
        form = {"csrfmiddlewaretoken": self.http.get("/accounts/login/").cookies["csrftoken"]}
        self.http.post("/accounts/login/", data={"username": "bench", "password": PASSWORD, **form})

    def get(self, route):
        return self.http.get(f"{self.root}/{route}").raise_for_status()

    def post(self, route, **body):
        return self.http.post(f"{self.root}/{route}", json=body).raise_for_status().json()

    def start(self):
        """On a skill that has had no experiment."""
        skill = self.idle.pop()
        gene = "genes/" + self.get(f"skills/{skill['skill_id']}/gene").json()["gene_id"]
        new = self.post(f"{gene}/revisions", content=skill["content"] + "\nMore.", mutation_reason="More")
        arms = [{"revision_id": new[key]} for key in ("parent_revision_id", "revision_id")]
        return skill, self.post(f"{gene}/experiments", name="Trial", reason="Measure", arms=arms)

    def fill(self, outcomes, batch):
        """The page of a new experiment with so many outcomes, each from a subject of its own."""
        (skill, experiment), generator, times = self.start(), random.Random(0), []
        split = Split(experiment["experiment_id"], [1, 1])
        for first in range(0, outcomes, batch):
            items = [
                {
                    "skill_id": skill["skill_id"],
                    "content_hash": experiment["arms"][split.position(name)]["content_hash"],
                    "success": generator.random() < 0.7,
                    "subject": name,
                    "id": name,
                    "latency_ms": generator.random() * 3000,
                    "cost": 0.01,
                }
                for name in map(str, range(first, first + batch))
            ]
            start = time.perf_counter()
            assert self.post("outcomes", outcomes=items)["in_experiments"] == batch
            times.append((time.perf_counter() - start) * 1000)
        early, late = statistics.median(times[:20]), statistics.median(times[-20:])
        print(f"{outcomes:,} outcomes in batches of {batch:,}: {early:.0f} ms a batch at first, {late:.0f} ms at last")
        return f"/p/default/skills/{skill['slug']}/experiments/{experiment['experiment_id']}/"


def compare(label, base, other, repeats):
    """In turns, so that a busy machine slows both alike."""
    times = ([], [])
    for number in range(repeats):
        for work, taken in zip((base, other), times, strict=True):
            start = time.perf_counter()
            work(number)
            taken.append((time.perf_counter() - start) * 1000)
    first, second = map(statistics.median, times)
    print(f"{label}: {second:.1f} ms against {first:.1f} ms, {second / first:.2f}x", flush=True)


def context(project):
    for running in (1, 50):
        while SKILLS - len(project.idle) < running:
            project.start()
        # Subjects of the live arm alone would get the plain answer.
        plain = project.get("context").headers["ETag"]
        routes = [f"context?subject={number}" for number in range(40)]
        routes = [route for route in routes if project.get(route).headers["ETag"] != plain]
        label = f"context of {SKILLS} skills, {running} in experiments, with a subject and without"
        compare(label, lambda _: project.get("context"), lambda n, each=routes: project.get(each[n % len(each)]), 200)


def page(project):
    # A thousand in a few batches draw a shorter chart, which is the harder comparison.
    small, large = project.fill(1000, 100), project.fill(1_000_000, BATCH)
    read = [lambda _, address=address: project.http.get(address).raise_for_status() for address in (small, large)]
    compare("the page at a million outcomes and at a thousand", *read, 100)


if __name__ == "__main__":
    parts = sys.argv[1:] or ["simulation", "context", "page"]
    if "simulation" in parts:
        simulation()
    if served := [part for part in (context, page) if part.__name__ in parts]:
        with tempfile.TemporaryDirectory() as folder, Server(folder) as running_server:
            measured = Project(running_server)
            for part in served:
                part(measured)
