import pytest

from genes.models import GeneRevision
from skills.errors import Invalid, TooLarge
from skills.folders import EXECUTABLE, SYMLINK, File
from skills.models import Blob
from skills.store import read_folder
from tests.factories import make_gene, revise, skill_md


def test_other_files_carry_over_with_their_bytes_and_mode(project):
    script = File(b"#!/bin/sh\r\n\xff", EXECUTABLE)
    gene = make_gene(project, files={"run.sh": script, "old.md": "x"})
    revision = revise(gene, "New", files={"old.md": None})
    assert read_folder(revision.snapshot) == {"SKILL.md": File(skill_md("New").encode()), "run.sh": script}


def test_a_change_of_mode_alone_is_new_content(project):
    gene = make_gene(project, files={"run.sh": "date"})
    assert revise(gene, files={"run.sh": File(b"date", EXECUTABLE)}).content_hash != gene.live_revision.content_hash


@pytest.mark.parametrize(
    "path",
    ["../x", "a/../../x", "/etc/x", "a\\..\\x", "C:/x", ".git/config", "a/.GIT/x", "a//b", "", "a\0", "SKILL.md/x"],
)
def test_an_unsafe_path_stores_nothing(gene, path):
    with pytest.raises(Invalid, match="path"):
        revise(gene, files={path: "x"})
    assert (GeneRevision.objects.count(), Blob.objects.count()) == (1, 1)


@pytest.mark.parametrize("main", [None, "---\nname: open\n", File(b"other.md", SYMLINK)])
def test_an_unusable_skill_md_is_refused(gene, main):
    with pytest.raises(Invalid):
        revise(gene, files={"SKILL.md": main})


@pytest.mark.parametrize("limit", ["MAX_SKILL_MD_BYTES", "MAX_FILE_BYTES", "MAX_SKILL_FILES", "MAX_SKILL_BYTES"])
def test_each_limit_is_enforced(gene, settings, limit):
    setattr(settings, limit, 1)
    with pytest.raises(TooLarge, match="the limit is 1"):
        revise(gene, files={"notes.md": "xx"})


def test_a_link_out_of_the_folder_keeps_its_warning_in_later_revisions(gene):
    linked = revise(gene, files={"refs/a.md": File(b"../../shared.md", SYMLINK)})
    assert "link out" in revise(gene, "Next", parent=linked).warnings[-1]


def test_skills_that_share_a_name_get_slugs_that_differ_beyond_case(project):
    slugs = [make_gene(project, name).skill_slug for name in ("rota", "Rota", "../泡茶 now")]
    assert slugs == ["rota", "Rota-2", "泡茶-now"]
