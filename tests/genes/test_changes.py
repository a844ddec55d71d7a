import pytest

from genes import changes
from genes.diff import comparison
from genes.diff.text import MAX_TEXT_BYTES
from skills.models import Blob
from tests.factories import revise


def hashes(revision):
    return revision.parent_revision.content_hash, revision.content_hash


def test_summaries_take_two_queries_and_then_none(gene, django_assert_num_queries):
    pairs = [hashes(revise(gene, f"Step {n}.", {"notes.md": "a\n" * n})) for n in range(1, 26)]
    first = (None, gene.live_revision.content_hash)
    with django_assert_num_queries(2):
        found = changes.summaries([*pairs, first])
    assert (found[pairs[2]], found[first]) == ((2, 4, 1), (1, 6, 0))
    with django_assert_num_queries(0):
        assert changes.summaries([*pairs, first]) == found


def test_cached_flags_quote_no_content(gene):
    flags = changes.risks(*hashes(revise(gene, "See https://private.example.net")))
    assert flags == [("outside-url", "New outside URL", "SKILL.md", 6, "")]


def test_files_past_the_size_limit_are_flagged_as_not_scanned(gene, monkeypatch):
    monkeypatch.setattr(comparison, "MAX_COMPARED_BYTES", 100)
    pair = hashes(revise(gene, files={"a.md": "a\n" * 40, "b.md": "b\n" * 40}))
    assert [(flag.rule, flag.path) for flag in changes.risks(*pair)] == [("not-scanned", "b.md")]


def test_the_unified_diff_names_binary_and_purged_files(gene):
    revision = revise(gene, "Go.", {"logo.png": b"\0\1", "key.txt": "oops\n"})
    Blob.objects.filter(size=5).update(data=None)
    text = revision.mutation_diff
    assert "-Follow the steps.\n+Go.\n" in text
    assert "Binary files /dev/null and b/logo.png differ" in text
    assert "'key.txt' was purged" in text


@pytest.mark.parametrize("byte", [b"\0", b"\n"])
def test_the_unified_diff_names_a_huge_file_without_reading_it(gene, byte):
    revision = revise(gene, "Go.", {"huge": byte * (MAX_TEXT_BYTES + 1)})
    Blob.objects.filter(size=MAX_TEXT_BYTES + 1).update(data=None)
    note, patch = revision.mutation_diff.split("\n", 1)
    assert note == "The content of 'huge' differs, and is past the size limit of a diff."
    assert patch.endswith("-Follow the steps.\n+Go.\n")
