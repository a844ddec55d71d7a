"""Keeps the searchable words up to date. A search does this, so that selection and sync pay nothing for it."""

import unicodedata
import zlib
from collections.abc import Iterable, Mapping, Sequence
from uuid import UUID

from django.db.models import Q
from django.db.models.functions import Coalesce

from genes.models import Gene, GeneRevision, SearchText, SheetPart
from genes.signatures import from_sheet, signature, to_sheet
from skills.bulk import insert_rows
from skills.models import Blob, Project
from skills.store import read_blobs
from skills.turns import Turns

BATCH = 200
# A change to one skill rewrites one of its project's sheets.
SHEETS = 16


def fold(text: str) -> str:
    """One spelling for every case and width, which neither database can be trusted to find."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return folded.replace("i\N{COMBINING DOT ABOVE}", "i").replace("\0", " ")


def searched_texts(genes: Sequence[Gene]) -> dict[str, list[tuple[GeneRevision, str]]]:
    """By gene id: the SKILL.md of the live and the waiting revision, or with neither, of the newest."""
    wanted = Q(pk__in=[pk for gene in genes for pk in (gene.live_revision_id, gene.waiting_revision_id) if pk])
    for gene in genes:
        if not (gene.live_revision_id or gene.waiting_revision_id):
            wanted |= Q(gene=gene, version=gene.latest_version)
    revisions = GeneRevision.objects.filter(wanted).select_related("snapshot").order_by("version")
    mains = {r: r.snapshot.main for r in revisions.only("gene", "version", "name", "description", "snapshot")}
    blobs = read_blobs(main.sha256 for main in mains.values() if main)
    texts: dict[str, list[tuple[GeneRevision, str]]] = {gene.pk: [] for gene in genes}
    for revision, main in mains.items():
        data = blobs.get(main.sha256, b"") if main else b""
        texts[revision.gene_id].append((revision, data.decode(errors="replace")))
    return texts


def refresh_index(project_id: UUID) -> None:
    # Given the plain column, SQLite would pass over the index of outdated genes for one of all the project's.
    outdated = Gene.objects.alias(own=Coalesce("project", "project")).filter(in_search=False, own=project_id)
    gene_ids = sorted(outdated.values_list("pk", flat=True), key=_sheet)
    turns = Turns()
    for start in range(0, len(gene_ids), BATCH):
        _refresh(project_id, gene_ids[start : start + BATCH], turns)


def _refresh(project_id: UUID, gene_ids: list[str], turns: Turns) -> None:
    """The slow part holds no lock, so reviewers can write meanwhile."""
    genes, purged = Gene.objects.filter(pk__in=gene_ids), Blob.objects.filter(data__isnull=True)
    purges = purged.count()
    read = list(genes)
    texts = searched_texts(read)
    words = {gene.pk: _columns(gene, texts[gene.pk]) for gene in read}
    signatures = {pk: signature(columns) for pk, columns in words.items()}
    with turns.atomic():
        now = set(genes.order_by("pk").select_for_update(no_key=True).values_list("pk", "updated_at"))
        # Words that a purge has just erased must not be written back.
        if purged.count() == purges:
            # A gene that changed meanwhile is left to the next search, which may already have read it.
            unchanged = [gene.pk for gene in read if (gene.pk, gene.updated_at) in now]
            SearchText.objects.filter(gene__in=unchanged).delete()
            insert_rows([SearchText(gene_id=pk, **words[pk]) for pk in unchanged])
            _sign(project_id, {pk: signatures[pk] for pk in unchanged})
            Gene.objects.filter(pk__in=unchanged).update(in_search=True)
            return
    _refresh(project_id, gene_ids, turns)


def _sheet(gene_id: str) -> int:
    return zlib.crc32(gene_id.encode()) % SHEETS


def _sign(project_id: UUID, signatures: Mapping[str, bytes]) -> None:
    # Other genes share these sheets.
    Project.objects.select_for_update(no_key=True).only("pk").get(pk=project_id)
    for number in set(map(_sheet, signatures)):
        stored = SheetPart.objects.filter(project=project_id, sheet=number)
        changed = {pk: bits for pk, bits in signatures.items() if _sheet(pk) == number}
        before = from_sheet({part: bytes(data) for part, data in stored.values_list("part", "data")})
        sheet = to_sheet(before | changed)
        stored.delete()
        insert_rows([SheetPart(project_id=project_id, sheet=number, part=part, data=sheet[part]) for part in sheet])


def _columns(gene: Gene, texts: list[tuple[GeneRevision, str]]) -> dict[str, str]:
    names = [gene.skill_slug, gene.name, *(revision.name for revision, _ in texts)]
    described = [*names, gene.description, *(revision.description for revision, _ in texts)]
    whole = [*described, *(text for _, text in texts)]
    return {"in_name": _words(names), "in_description": _words(described), "in_content": _words(whole)}


def _words(texts: Iterable[str]) -> str:
    return fold(" ".join(dict.fromkeys(" ".join(texts).split())))
