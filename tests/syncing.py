"""Running sync_skills in a test, and reading back what it stored."""

import json
from contextlib import suppress
from io import StringIO

from django.core.management import CommandError, call_command

from genes.models import Gene, GeneRevision
from skills.models import Project
from skills.store import read_folder
from tests.factories import build_context


def run_sync(*arguments):
    """The exit status, standard output and standard error."""
    out, err, status = StringIO(), StringIO(), 1
    with suppress(CommandError):
        call_command("sync_skills", *map(str, arguments), stdout=out, stderr=err)
        status = 0
    return status, out.getvalue(), err.getvalue()


def sync(*arguments, fails=False):
    """The result for the one repository that is synced."""
    status, out, err = run_sync(*arguments, "--json")
    assert status == fails, err
    [result] = json.loads(out)["repositories"]
    return result


def gene_of(slug):
    return Gene.objects.select_related("skill").get(skill_slug=slug)


def revisions(slug):
    return list(GeneRevision.objects.filter(skill_slug=slug).order_by("version"))


def reasons(slug):
    return [revision.mutation_reason for revision in revisions(slug)]


def files(revision):
    return {path: file.data for path, file in read_folder(revision.snapshot).items()}


def context(project="default"):
    return build_context(Project.objects.get(slug=project).pk)


def live_slugs(project="default"):
    return [skill["slug"] for skill in context(project)]


def paths():
    return dict(Gene.objects.values_list("skill_slug", "skill__path"))
