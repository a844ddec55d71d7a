"""Short ways to put real rows in the database, through the real actions."""

import json

from django.contrib.auth.models import User

from genes.actions.add_revision import add_revision
from genes.actions.create_skill import create_skill
from genes.actions.select import select
from genes.models import Gene
from skills.access import OPERATOR
from skills.delivery.context import context_chunks
from skills.delivery.listing import read_listing
from skills.folders import File
from skills.models import Member

PASSWORD = "correct horse battery"


def skill_md(body="Follow the steps.", name="tide-table", description="Read a tide table."):
    return f"---\nname: {name}\ndescription: {description}\n---\n\n{body}\n"


def as_files(files):
    """Values may be text, bytes, a File, or None for a deletion."""
    encoded = {path: value.encode() if isinstance(value, str) else value for path, value in files.items()}
    return {path: File(value) if isinstance(value, bytes) else value for path, value in encoded.items()}


def fresh(gene):
    return Gene.objects.get(pk=gene.pk)


def make_gene(project, name="tide-table", body="Follow the steps.", files=None, live=True):
    folder = as_files({"SKILL.md": skill_md(body, name), **(files or {})})
    revision = create_skill(project=project, folder=folder, reason="First version", actor=OPERATOR)
    if live:
        make_live(revision)
    return fresh(revision.gene)


def revise(gene, body=None, files=None, actor=OPERATOR, reason="Reword", **options):
    main = {} if body is None else {"SKILL.md": skill_md(body, gene.skill_slug)}
    changes = as_files({**main, **(files or {})})
    return add_revision(gene=fresh(gene), changes=changes, reason=reason, actor=actor, **options)


def make_live(revision, actor=OPERATOR, reason="Looks right"):
    return select(gene=revision.gene, revision=revision, reason=reason, actor=actor)[0]


def build_context(project_id):
    """The skills that an agent would get now."""
    return json.loads(b"".join(context_chunks(read_listing(project_id))))["skills"]


def make_member(project, role, username=None):
    user = User.objects.create_user(username or role, password=PASSWORD)
    Member.objects.create(project=project, user=user, role=role)
    return user
