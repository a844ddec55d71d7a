import pytest

from tests.git_server import GitServer
from tests.gitrepo import GitRepo


@pytest.fixture(autouse=True)
def _own_folders(db, settings, tmp_path, monkeypatch):
    settings.DATA_DIR = tmp_path / "data"
    settings.DATA_DIR.mkdir()
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def repo(tmp_path):
    return GitRepo(tmp_path / "repo")


@pytest.fixture
def server(tmp_path):
    server = GitServer(tmp_path)
    yield server
    server.stop()
