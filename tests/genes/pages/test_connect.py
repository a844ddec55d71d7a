import html
import os
import re
import shutil
import subprocess
import zipfile

import pytest

from genes.actions.feed import create_feed
from genes.models import Event
from skills.access import OPERATOR
from skills.models import Feed
from tests.api_client import make_token
from tests.factories import make_gene

PAGE = "/p/default/connect/"


def commands(response):
    return [html.unescape(text) for text in re.findall(r"<pre>(.*?)</pre>", response.text)]


def test_an_owner_turns_the_feed_on_and_off(client_as, project):
    client = client_as("owner")
    make_gene(project, "Odd_Name")
    assert "npx skills add" not in client.get(PAGE).text

    page = client.post(PAGE + "feed/create/?client=codex", follow=True)
    address = Feed.objects.get().get_absolute_url()
    assert commands(page)[-1] == (
        f"DISABLE_TELEMETRY=1 DO_NOT_TRACK=1 npx skills add http://testserver{address} --agent codex"
    )
    assert "Odd_Name</a>: Its folder" in page.text
    assert address in client.post(PAGE + "feed/create/", follow=True).text

    client.post(PAGE + "feed/revoke/")
    assert not Feed.objects.exists()
    assert Event.objects.filter(reason__contains="discovery feed").count() == 2


def test_a_reviewer_neither_sees_nor_revokes_the_address(client_as, project):
    feed = create_feed(project=project, actor=OPERATOR)
    client = client_as("reviewer")

    assert feed.secret not in client.get(PAGE).text
    assert client.post(PAGE + "feed/revoke/").status_code == 403
    assert Feed.objects.exists()


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not on PATH")
def test_the_http_commands_work_as_printed(live_server, client_as, gene, settings, tmp_path):
    settings.PUBLIC_URL = live_server.url
    environment = {"PATH": os.environ["PATH"], "SKILLGENE_TOKEN": make_token(gene.project, "agent")}
    script = [line for line in commands(client_as("viewer").get(PAGE + "?client=http")) if line.startswith("curl")]

    output = subprocess.check_output(["sh", "-ec", "\n".join(script)], env=environment, cwd=tmp_path, text=True)

    assert "<name>tide-table</name>" in output
    assert zipfile.ZipFile(tmp_path / "skills.zip").namelist() == ["tide-table/SKILL.md"]
