from contextlib import suppress

import pytest
from hypothesis import given, strategies

from skills.errors import Invalid
from skills.git.log import parse_changes, parse_commits
from skills.git.sources import parse_source


def test_every_spelling_of_a_remote_has_one_identity():
    spellings = [
        "https://git.example.com/team/skills",
        " HTTPS://ada:pw@Git.Example.com:443/team/skills.git/ ",
        "ssh://git@git.example.com:22/team/skills.git",
        "git@git.example.com:team/skills.git",
        "git+https://git.example.com/team/skills",
    ]
    assert {parse_source(text).identity for text in spellings} == {"git.example.com/team/skills"}


@pytest.mark.parametrize(
    "other", ["https://example.com:8443/a/b", "https://example.com/a/B", "https://example.org/a/b"]
)
def test_different_repositories_stay_apart(other):
    assert parse_source(other).identity != parse_source("https://example.com/a/b").identity


def test_two_users_home_folders_stay_apart():
    assert parse_source("ada@example.com:skills").identity != parse_source("grace@example.com:skills").identity


@pytest.mark.parametrize(
    ("text", "location"),
    [
        ("https://ada:pw@example.com/r.git", "https://example.com/r.git"),
        ("https://token@[::1]:8443/r", "https://[::1]:8443/r"),
        ("ssh://git:pw@example.com:2222/r", "ssh://git@example.com:2222/r"),
    ],
)
def test_the_location_holds_no_secret(text, location):
    assert parse_source(text).location == location


@pytest.mark.parametrize(
    "text",
    [
        "",
        "ext::true",
        "ssh://-option/r",
        "-option:r",
        "ssh://-u@example.com/r",
        "https:///r",
        "ada:pw@example.com:r",
        "a\nb",
    ],
)
def test_what_is_no_source(text):
    with pytest.raises(Invalid):
        parse_source(text)


@given(strategies.sampled_from(["https://", "ssh://", "git@", ""]), strategies.text("ab1.:/@[]%- ", max_size=20))
def test_a_location_reads_back_as_itself(prefix, rest):
    try:
        source = parse_source(prefix + rest)
    except Invalid:
        return
    again = parse_source(source.location)
    assert (again.identity, again.host, again.login) == (source.identity, source.host, None)


@given(strategies.lists(strategies.sampled_from([b"commit a", b"\n", b"\0", b":1 2 3 4 M", b"9" * 30, b"\xff", b":"])))
def test_garbled_git_output_is_read_or_refused(pieces):
    output = b"".join(pieces)
    with suppress(Invalid):
        assert len(parse_commits(output)) <= output.count(b"commit ")
    with suppress(Invalid):
        assert all(changes for _, changes in parse_changes(output.split(b"\0")))
