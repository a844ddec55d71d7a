"""A skill and its revisions by the names that people use: a slug and a version."""

from genes.models import Gene, GeneRevision
from skills.errors import NotFound
from skills.models import Project

MAX_VERSION = 2**31 - 1


def find_gene(project: Project, slug: str) -> Gene:
    genes = Gene.objects.select_related("skill", "selection", "live_revision", "waiting_revision", "git_revision")
    if not (gene := genes.defer("skill__content").filter(project=project, skill_slug=slug).first()):
        raise NotFound(f"{project.name} has no skill {slug!r}.")
    gene.project = project
    return gene


def find_revision(gene: Gene, version: int | str) -> GeneRevision:
    """The revision with this version, as a URL or a person gives it: 3, "3" or "v3"."""
    digits = str(version).strip().removeprefix("v")
    if digits.isdecimal() and len(digits) < 11 and int(digits) <= MAX_VERSION:
        revisions = gene.revisions.select_related("snapshot", "retirement")
        if revision := revisions.filter(version=int(digits)).first():
            return revision
    raise NotFound(f"{gene.skill_slug} has no revision {version}.")
