"""CPU seconds of migrate_skills, verify, backup and the admin's lists, at 20 revisions and 50 evaluations a skill.

python -m tests.benchmarks.upkeep [SKILLS]
"""

import json
import os
import sys
import time
from pathlib import Path


def timed(label, work):
    start = time.process_time()
    work()
    print(f"{label:56} {time.process_time() - start:7.3f}", flush=True)


def grow(gene):
    from genes.models import GeneEvaluation, GeneRevision
    from skills.folders import File, entry_for, git_blob_id
    from skills.store import make_blob, make_snapshot, save_content

    parent, blobs, snapshots, revisions = gene.live_revision_id, [], [], []
    for version in range(2, 21):
        data = f"{gene.skill_slug} {version}\n{'Follow the steps. ' * 250}".encode()
        entry = entry_for("SKILL.md", File(data))
        blobs.append(make_blob(entry.sha256, data))
        snapshots.append(make_snapshot([entry]))
        own = {"gene": gene, "skill_id": gene.skill_id, "skill_slug": gene.skill_slug, "origin": "manual_edit"}
        content = {"snapshot": snapshots[-1], "blob_hash": git_blob_id(data)}
        revisions.append(GeneRevision(version=version, parent_revision_id=parent, **own, **content))
        parent = revisions[-1].pk
    save_content(blobs, snapshots)
    GeneRevision.objects.bulk_create(revisions)
    GeneEvaluation.objects.bulk_create(GeneEvaluation(gene=gene, revision_id=parent, score=1) for _ in range(50))
    type(gene).objects.filter(pk=gene.pk).update(latest_version=20, waiting_revision=parent)


def main(skills):
    from django.conf import settings
    from django.contrib.auth.models import User
    from django.core.management import call_command
    from django.db import transaction
    from django.test import Client

    from genes.models import Gene
    from genes.verify import CHECKS
    from tests.factories import skill_md

    export = Path(settings.DATA_DIR, "skills.json")
    rows = [{"slug": f"s{n}", "content": skill_md("Follow the steps. " * 250, f"s{n}")} for n in range(skills)]
    export.write_text(json.dumps(rows))
    call_command("migrate_skills")
    for label in ("migrate_skills", "migrate_skills again"):
        timed(label, lambda: call_command("migrate_skills", export))
    with transaction.atomic():
        for gene in Gene.objects.all():
            grow(gene)
    for name, check in CHECKS.items():
        timed(f"verify: {name}", lambda check=check: sys.stdout.writelines(check()))
    timed("backup", lambda: call_command("backup", export.with_name("copy.db")))

    client = Client(SERVER_NAME="localhost")
    client.force_login(User.objects.create_superuser("admin"))
    project = f"gene__project__project_uuid__exact={gene.project_id}"
    for table in ("skills/skill", "skills/blob", "genes/gene", "genes/generevision", "genes/geneevaluation"):
        for query in ("", "q=nothing", *([project] if table.startswith("genes/gene") and len(table) > 10 else [])):
            address = f"/admin/{table}/?{query}"
            assert client.get(address).status_code == 200
            timed(address[:56], lambda address=address: client.get(address))


if __name__ == "__main__":
    import django

    os.environ.pop("DATABASE_URL", None)
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tests.settings")
    django.setup()
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
