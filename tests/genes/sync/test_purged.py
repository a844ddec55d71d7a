from genes.actions.purge import purge_blob
from skills.access import OPERATOR
from tests.gitrepo import skill_md
from tests.syncing import live_slugs, revisions, sync


def test_a_skill_with_a_purged_file_does_not_stop_the_adoption_of_the_others(repo):
    repo.commit({"leaky/SKILL.md": skill_md("leaky"), "sound/SKILL.md": skill_md("sound")})
    sync(repo, "--no-adopt")
    purge_blob(sha256=revisions("leaky")[0].snapshot.main.sha256, reason="Leaked key", actor=OPERATOR)
    sync(repo, "--project", "second")
    assert live_slugs("second") == ["sound"]
