import pytest

from tests.faults.programs import free_port
from tests.server import Server


@pytest.mark.parametrize("option", ["--url {}", "--url={}"])
def test_exporting_from_a_server_makes_no_data_folder(tmp_path, option):
    client = Server(tmp_path, env={"DATABASE_URL": "", "SKILLGENE_TOKEN": ""})
    done = client.call("export_skills", "skills", *option.format(f"http://127.0.0.1:{free_port()}").split())
    assert "set SKILLGENE_TOKEN" in done.stderr
    assert list(tmp_path.iterdir()) == []
