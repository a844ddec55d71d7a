"""Finding skills: each word of a query must occur somewhere, as plain text and in any case."""

from collections.abc import Sequence
from typing import NamedTuple

import regex
from django.db.models import Case, Q, When

from genes.actions.index import fold, searched_texts
from genes.models import Gene

BEFORE, AFTER = 50, 130


class Excerpt(NamedTuple):
    version: int
    before: str
    match: str
    after: str


def search_terms(query: str) -> list[str]:
    return list(dict.fromkeys(fold(query).split()))


def matching(terms: Sequence[str], column: str = "in_content") -> Q:
    return Q(*((f"search_text__{column}__contains", term) for term in terms))


def relevance(terms: Sequence[str]) -> Case:
    """Lowest for a match in the name, then for one in the description."""
    return Case(When(matching(terms, "in_name"), then=0), When(matching(terms, "in_description"), then=1), default=2)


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
