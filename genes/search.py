"""Finding skills: each word of a query must occur somewhere, as plain text and in any case."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import NamedTuple
from uuid import UUID

import regex
from django.db.models import Case, Q, QuerySet, When

from genes.actions.index import fold, searched_texts
from genes.models import Gene, SearchText, SheetPart
from genes.signatures import KEYS, SECTIONS, part_of, passing

BEFORE, AFTER = 50, 130
BATCH = 400
WHOLE = "in_content"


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
    columns = list(SECTIONS) if best_first else [WHOLE]
    unread = _likely(project_id, terms, WHOLE)
    if len(unread) <= BATCH:
        ranks = _ranks(unread, terms, columns)
        yield from sorted(ids.filter(pk__in=ranks), key=ranks.__getitem__)
        return
    ordered = [pk for pk in ids if pk in unread]
    for column in columns:
        likely = unread if column == WHOLE else unread & _likely(project_id, terms, column)
        candidates = filter(likely.__contains__, ordered)
        while batch := list(islice(candidates, BATCH)):
            found = _ranks(batch, terms, [column])
            unread.difference_update(found)
            yield from (pk for pk in batch if pk in found)


def _ranks(gene_ids: Collection[str], terms: Sequence[str], columns: list[str]) -> dict[str, int]:
    """For each gene that has the terms in one of the columns, the place of the first such column."""
    holds = (Q(*((f"{column}__contains", term) for term in terms)) for column in columns)
    # As a condition, this would make PostgreSQL read every text.
    first = Case(*(When(held, then=place) for place, held in enumerate(holds)))
    rows = SearchText.objects.filter(pk__in=gene_ids).values_list("pk", first)
    return {pk: place for pk, place in rows if place is not None}


def _likely(project_id: UUID, terms: Sequence[str], column: str) -> set[str]:
    """Every gene that has the terms in this column, and a few that do not."""
    tests = SECTIONS[column].tests(terms)
    sheets: dict[int, dict[int, bytes]] = defaultdict(dict)
    rows = SheetPart.objects.filter(project=project_id, part__in={KEYS, *map(part_of, tests)})
    for sheet, part, data in rows.values_list("sheet", "part", "data"):
        sheets[sheet][part] = bytes(data)
    return {pk for sheet in sheets.values() for pk in passing(sheet, tests)}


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
