"""Finding skills: each word of a query must occur somewhere, as plain text and in any case."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple
from uuid import UUID

import regex
from django.db.models import BooleanField, ExpressionWrapper, Q, QuerySet

from genes.actions.index import fold, searched_texts
from genes.models import Gene, SearchText, SheetPart
from genes.signatures import KEYS, SECTIONS, part_of, passing

BEFORE, AFTER = 50, 130
BATCH = 400


class Excerpt(NamedTuple):
    version: int
    before: str
    match: str
    after: str


def search_terms(query: str) -> list[str]:
    return list(dict.fromkeys(fold(query).split()))


def matches(project_id: UUID, terms: Sequence[str], ids: "QuerySet[Gene, str]", *, best_first: bool) -> Iterator[str]:
    """Those of the gene `ids` that hold every term, in their order. Texts are read only as far as this is.

    With `best_first`, matches in the name come before those in the description, and those before the rest.
    """
    likely = _likely(project_id, terms, list(SECTIONS) if best_first else ["in_content"])
    anywhere = likely["in_content"]
    ordered = list(ids.filter(pk__in=anywhere) if len(anywhere) <= BATCH else ids)
    for column, candidates in likely.items():
        # As a condition, this would make PostgreSQL read every text.
        holds = ExpressionWrapper(Q(*((f"{column}__contains", term) for term in terms)), BooleanField())
        unread = (pk for pk in ordered if pk in candidates and pk in anywhere)
        while batch := list(islice(unread, BATCH)):
            found = {pk for pk, held in SearchText.objects.filter(pk__in=batch).values_list("pk", holds) if held}
            anywhere -= found
            yield from (pk for pk in batch if pk in found)


def _likely(project_id: UUID, terms: Sequence[str], columns: list[str]) -> dict[str, set[str]]:
    """By column: every gene that has the terms there, and a few that do not."""
    tests = {column: SECTIONS[column].tests(terms) for column in columns}
    parts = {KEYS, *(part_of(bit) for bits in tests.values() for bit in bits)}
    sheets: dict[int, dict[int, bytes]] = defaultdict(dict)
    rows = SheetPart.objects.filter(project=project_id, part__in=parts)
    for sheet, part, data in rows.values_list("sheet", "part", "data"):
        sheets[sheet][part] = bytes(data)
    return {column: {pk for sheet in sheets.values() for pk in passing(sheet, tests[column])} for column in columns}


def excerpts(genes: Sequence[Gene], terms: Sequence[str]) -> dict[str, Excerpt]:
    """By gene id: where a word occurs that the name and description do not show."""
    unseen = {gene.pk: [t for t in terms if t not in fold(f"{gene.name} {gene.description}")] for gene in genes}
    found = {}
    for gene_id, texts in searched_texts([gene for gene in genes if unseen[gene.pk]]).items():
        pattern = regex.compile(regex.escape(unseen[gene_id][0]), regex.IGNORECASE | regex.FULLCASE)
        for revision, text in texts:
            if match := pattern.search(text):
                start, end = match.span()
                before = text[max(start - BEFORE, 0) : start].rpartition("\n")[2]
                found[gene_id] = Excerpt(revision.version, before, match[0], text[end : end + AFTER].partition("\n")[0])
                break
    return found
