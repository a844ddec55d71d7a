import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from django.db import transaction
from django_tasks_db.models import DBTaskResult
from standardwebhooks import Webhook as Verifier

from genes.actions.connect import connect_repository
from genes.actions.rollback import rollback
from genes.actions.sync import sync_repository
from genes.actions.webhooks import add_webhook
from genes.models.webhook import Topic, WebhookDelivery
from skills.access import OPERATOR
from skills.errors import Invalid
from tests.factories import make_live, revise
from tests.gitrepo import GitRepo, skill_md


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.seen.append((self.path, dict(self.headers), self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(self.server.statuses.pop(0) if self.server.statuses else 200)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver(settings):
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.seen, server.statuses, server.address = [], [], f"127.0.0.1:{server.server_port}"
        settings.WEBHOOK_HOSTS = [server.address]
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def webhook(project, gene, receiver):
    return add_webhook(project=project, url=f"http://{receiver.address}/hook", topics=Topic.values, actor=OPERATOR)


def run_jobs():
    """Runs every queued job now, without waiting for its time."""
    while job := DBTaskResult.objects.order_by("enqueued_at").first():
        job.delete()
        job.task.call(*job.args_kwargs["args"])


def received(receiver):
    run_jobs()
    return [json.loads(body) for _, _, body in receiver.seen]


def test_each_event_arrives_signed(gene, webhook, receiver):
    selection = make_live(revise(gene, "B"))
    rollback(gene=gene, reason="Undo", actor=OPERATOR, expected_selection_id=selection.pk)
    assert receiver.seen == []

    run_jobs()

    messages = [Verifier(webhook.secret).verify(body, headers) for _, headers, body in receiver.seen]
    assert [(message["event"], message["items"][0]["version"]) for message in messages] == [
        ("revision.waiting", 2),
        ("revision.selected", 2),
        ("revision.rolled_back", 1),
    ]


def test_a_reason_cannot_mention_a_slack_channel(gene, webhook, receiver):
    revise(gene, "B", reason="<!channel> & more")
    assert received(receiver)[0]["text"] == "[default] tide-table v2 waits for review: &lt;!channel&gt; &amp; more"


def test_what_is_not_committed_or_does_not_wait_is_not_sent(gene, webhook, receiver):
    with transaction.atomic():
        revise(gene, "B")
        transaction.set_rollback(True)
    revise(gene, "A round", trial=True)
    assert received(receiver) == []


def test_a_failure_is_retried_with_the_same_id_and_no_redirect_is_followed(gene, webhook, receiver):
    receiver.statuses = [500, 307]
    revise(gene, "B")
    run_jobs()
    delivery = WebhookDelivery.objects.get()
    assert (delivery.state, delivery.attempts) == ("delivered", 3)
    assert [(path, headers["webhook-id"]) for path, headers, _ in receiver.seen] == [("/hook", delivery.pk)] * 3


def test_a_host_that_is_no_longer_allowed_gets_nothing(gene, webhook, receiver, settings):
    settings.WEBHOOK_HOSTS = []
    revise(gene, "B")
    assert received(receiver) == []
    assert WebhookDelivery.objects.values_list("state", "attempts").get() == ("failed", 6)


@pytest.mark.parametrize("url", ["http://localhost:{port}/", "ftp://{address}/", "http://me:pw@{address}/", "http://["])
def test_only_allowed_addresses_are_stored(project, receiver, url):
    url = url.format(address=receiver.address, port=receiver.server_port)
    with pytest.raises(Invalid, match="url"):
        add_webhook(project=project, url=url, topics=Topic.values, actor=OPERATOR)
    assert not project.webhooks.exists()


def test_a_sync_sends_one_message_and_a_lasting_failure_one_more(project, webhook, receiver, tmp_path):
    repo = GitRepo(tmp_path / "repo")
    repo.commit({f"{name}/SKILL.md": skill_md(name) for name in ("tea", "jam")})
    repository = connect_repository(project=project, source=str(repo), actor=OPERATOR, adopt=False)
    sync_repository(repository=repository, actor=OPERATOR)
    repo.path.rename(tmp_path / "gone")
    for _ in range(2):
        sync_repository(repository=repository, actor=OPERATOR)

    assert [(m["event"], m["count"]) for m in received(receiver)] == [("revision.waiting", 2), ("sync.failed", 1)]


def test_the_message_of_a_sync_that_died_is_sent_once_by_the_next(project, webhook, receiver, tmp_path, monkeypatch):
    repo = GitRepo(tmp_path / "repo")
    repository = connect_repository(project=project, source=str(repo), actor=OPERATOR, adopt=False)
    repo.commit({"jam/SKILL.md": skill_md("jam")})
    sync_repository(repository=repository, actor=OPERATOR)
    repo.commit({"tea/SKILL.md": skill_md("tea")})
    with monkeypatch.context() as killed:
        killed.setattr("genes.actions.sync.announce_synced", lambda repository: None)
        sync_repository(repository=repository, actor=OPERATOR)
    assert len(received(receiver)) == 1

    for _ in range(2):
        sync_repository(repository=repository, actor=OPERATOR)
    assert [[item["skill_slug"] for item in m["items"]] for m in received(receiver)] == [["jam"], ["tea"]]
