"""Finding skills: each word of a query must occur somewhere, as plain text and in any case."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from uuid import UUID

import regex
from django.db.models import Case, Q, QuerySet, When

from genes.actions.index import fold, searched_texts
from genes.models import Gene, SearchSummary, SearchText
from genes.signatures import may_hold

BEFORE, AFTER = 50, 130
BATCH = 400
# Where all of a query's words are, best first.
NAME, DESCRIPTION, PERHAPS_TEXT = range(3)


class Excerpt(NamedTuple):
    version: int
    before: str
    match: str
    after: str


def search_terms(query: str) -> list[str]:
    return list(dict.fromkeys(fold(query).split()))


def matches(project_id: UUID, terms: Sequence[str], ids: "QuerySet[Gene, str]", *, best_first: bool) -> Iterator[str]:
    """Those of the gene `ids` that hold every term, in their order. Texts are read only as far as this is."""
    rank = Case(
        When(_holds("in_name", terms), then=NAME),
        When(_holds("in_description", terms), then=DESCRIPTION),
        default=PERHAPS_TEXT,
    )
    ranks = dict(SearchSummary.objects.filter(may_hold("signature", terms), project=project_id).values_list("pk", rank))
    likely = list(ids.filter(pk__in=ranks)) if len(ranks) <= BATCH else [pk for pk in ids if pk in ranks]
    if best_first:
        likely.sort(key=ranks.__getitem__)
    for start in range(0, len(likely), BATCH):
        batch = likely[start : start + BATCH]
        unsure = {pk for pk in batch if ranks[pk] == PERHAPS_TEXT}
        texts = SearchText.objects.filter(_holds("in_content", terms), pk__in=unsure)
        mistaken = unsure - set(texts.values_list("pk", flat=True))
        yield from (pk for pk in batch if pk not in mistaken)


def _holds(column: str, terms: Sequence[str]) -> Q:
    return Q(*((f"{column}__contains", term) for term in terms))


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
