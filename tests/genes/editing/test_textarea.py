import pytest
from hypothesis import given
from hypothesis import strategies as st

from genes.editing.textarea import to_bytes, to_text

texts = st.lists(st.sampled_from(["a", "潮", " ", "\n", "\r", "\r\n", "\x0c", "\u2028"]), max_size=14).map("".join)
files = st.tuples(st.sampled_from(["", "\ufeff"]), texts).map(lambda parts: "".join(parts).encode())


def posted(text):
    return text.replace("\n", "\r\n")


@given(files)
def test_an_untouched_file_keeps_its_bytes(data):
    assert to_bytes(posted(to_text(data)), data) == data


@given(files, files)
def test_what_was_typed_is_what_opens_next(original, other):
    typed = to_text(other)
    assert to_text(to_bytes(posted(typed), original)) == typed


@pytest.mark.parametrize(
    ("original", "typed", "saved"),
    [
        (b"a\nb\n", "a\nB\n", b"a\nB\n"),
        (b"a\r\nb\r\n", "a\nnew\nb\n", b"a\r\nnew\r\nb\r\n"),
        (b"a\rb\r", "a\nB\n", b"a\rB\r"),
        (b"\xef\xbb\xbfa\r\nb", "first\na\nB", b"\xef\xbb\xbffirst\r\na\r\nB"),
        (b"a\r\nb\nc\r\nd\ne\r\n", "new\na\nb\nC\nd\ne\n", b"new\r\na\r\nb\nC\r\nd\ne\r\n"),
        (b"\n\na", "\n\nA", b"\n\nA"),
        (b"", "a\nb\n", b"a\nb\n"),
    ],
)
def test_an_edit_keeps_the_files_spelling(original, typed, saved):
    assert to_bytes(posted(typed), original) == saved


@pytest.mark.parametrize("data", [b"caf\xe9", b"a\0b", "text".encode("utf-16")])
def test_bytes_that_a_textarea_would_damage_are_not_text(data):
    assert to_text(data) is None
