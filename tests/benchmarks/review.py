"""CPU seconds of the skill list, the queue and the activity, with skills of 8 KB of which half wait for review.

python -m tests.benchmarks.review [SKILLS]
"""

import os
import random
import string
import sys
from pathlib import Path

from tests.benchmarks.upkeep import timed


def build(skills):
    """Returns the last commit, which changes 50 skills."""
    from django.conf import settings

    from tests.gitrepo import GitRepo, skill_md
    from tests.syncing import sync

    dice = random.Random(1)
    words = ["".join(dice.choices(string.ascii_lowercase, k=dice.randint(3, 10))) for _ in range(20_000)]
    often = [word for rank, word in enumerate(words, 1) for _ in range(max(5000 // rank, 1))]
    bodies = ["\n".join(" ".join(dice.choices(often, k=11)) for _ in range(100)) for _ in range(skills)]
    repo = GitRepo(Path(settings.DATA_DIR, "repo"))
    for count, ending in ((skills, ""), (skills // 2, "\n浏览器"), (50, "\nAgain")):
        repo.commit({f"s{n}/SKILL.md": skill_md(f"s{n}", bodies[n] + ending) for n in range(count)})
        commit = sync(repo)["commit"]
    return commit


def main(skills):
    from django.contrib.auth.models import User
    from django.core.management import call_command
    from django.test import Client

    from genes.models import Gene

    call_command("migrate", verbosity=0)
    commit = f"review/commits/{build(skills)}/"
    client = Client(SERVER_NAME="localhost")
    client.force_login(User.objects.create_superuser("admin"))

    def get(address):
        response = client.get(f"/p/default/{address}")
        assert response.status_code == 200
        return response.getvalue()

    get("")
    timed("the first search", lambda: get("?q=first"))
    searches = ["?q=nowhere-at-all", "?q=e", "?q=浏", "?q=tasks+abc", "?state=differs", "?sort=changed&page=200", ""]
    large = f"review/commits/{Gene.objects.get(skill_slug='s50').waiting_revision.commit_sha}/"
    activity = ["activity/", "activity/?kind=rollback", "activity/live/", "activity/?format=csv"]
    for address in [*searches, "review/", "review/skills/s1/", commit, large, *activity, "activity/live/?format=csv"]:
        get(address)
        timed(f"/{address[:24]}", lambda address=address: get(address))
    seen = Gene.objects.filter(skill_slug__in=[f"s{n}" for n in range(50)]).values_list("waiting_revision", "selection")
    form = {"seen": " ".join(map(":".join, seen)), "verdict": "select", "reason": "Read"}
    timed("select a commit of 50", lambda: client.post(f"/p/default/{commit}", form))
    assert Gene.objects.get(skill_slug="s1").waiting_revision is None


if __name__ == "__main__":
    import django

    os.environ.pop("DATABASE_URL", None)
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tests.settings")
    django.setup()
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
