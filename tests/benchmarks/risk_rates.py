"""How often each risk flag fires on real histories.

SKILLGENE_HISTORIES=folder-of-git-bundles python -m tests.benchmarks.risk_rates [RULE]

Each revision that has a parent is compared with it. With RULE, the flags themselves are listed.
"""

import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import django
from django.core.management import call_command


def main(rule=None):
    from genes.changes import compare
    from genes.models import GeneRevision
    from genes.risks.flags import LABELS
    from genes.risks.scan import scan

    fired = {}
    for revision in GeneRevision.objects.select_related("snapshot", "parent_revision__snapshot", "gene__project"):
        if not revision.parent_revision:
            continue
        flags = scan(compare(revision.parent_revision.snapshot, revision.snapshot))
        rules = {flag.rule for flag in flags}
        for name in (revision.gene.project.slug, "all"):
            fired.setdefault(name, Counter()).update([*rules, "changes", *["any"] * bool(rules)])
        for flag in flags:
            if flag.rule == rule:
                print(revision, f"{flag.path}:{flag.line}", flag.detail)

    names = sorted(fired, key=lambda name: (name == "all", name))
    print("|", " | ".join(["Flag", *(f"{name} ({fired[name]['changes']:,})" for name in names)]), "|")
    for key, label in {**LABELS, "any": "Any flag"}.items():
        shares = (f"{fired[name][key]} ({fired[name][key] / fired[name]['changes']:.1%})" for name in names)
        print("|", " | ".join([label, *shares]), "|")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"SKILLGENE_DATA_DIR": folder, "DJANGO_SETTINGS_MODULE": "config.settings", "DATABASE_URL": ""}
        django.setup()
        call_command("migrate", verbosity=0)
        for bundle in sorted(Path(os.environ["SKILLGENE_HISTORIES"]).glob("*.bundle")):
            subprocess.run(["git", "clone", "--quiet", "--bare", bundle, f"{folder}/{bundle.stem}"], check=True)
            with open(os.devnull, "w") as quiet:
                call_command("sync_skills", f"{folder}/{bundle.stem}", project=bundle.stem, stdout=quiet, stderr=quiet)
        main(*sys.argv[1:])
