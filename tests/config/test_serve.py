import json
import os
import re
import signal
import socket
import sys
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest

from config.accounts.throttle import TRIES
from tests.server import PATIENCE, Server, wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads processes from /proc")


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("serve"), "--workers", "1", env={"SKILLGENE_MAX_FILE_BYTES": "200000"})
    yield server
    server.close()


@pytest.fixture
def server(prepared):
    if not prepared.process or prepared.process.poll() is not None:
        prepared.start()
    wait_until(lambda: len(prepared.children()) == 3, "a web server and two job workers")
    return prepared


def get(server, path):
    return httpx.get(server.url + path, timeout=PATIENCE)


def alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def enqueue(server, name, path):
    code = f"from tests.config.jobs import {name}; print({name}.enqueue({str(path)!r}).id)"
    return server.run("shell", "-v0", "-c", code).strip()


def outcome(server, job):
    code = (
        "import json; from django_tasks_db.models import DBTaskResult; "
        f"print(json.dumps(DBTaskResult.objects.values_list('status', 'traceback').get(id={job!r})))"
    )
    return json.loads(server.run("shell", "-v0", "-c", code))


def start_long_job(server, folder):
    job = enqueue(server, "hang", folder / "pids")
    wait_until((folder / "pids").exists, "the long job")
    return job, [int(pid) for pid in (folder / "pids").read_text().split()]


def test_it_migrates_and_serves_probes_pages_and_static_files(server):
    assert get(server, "/healthz").json() == get(server, "/readyz").json() == {"status": "ok"}
    assert get(server, "/accounts/login/").status_code == 200
    assert get(server, "/static/admin/css/base.css").headers["content-type"].startswith("text/css")
    assert httpx.get(re.search(r"http\S+/accounts/setup/\S+", server.log)[0], timeout=PATIENCE).status_code == 200


def test_only_the_probes_answer_to_any_host_name(server):
    def status(path):
        return httpx.get(server.url + path, headers={"Host": "pod.invalid"}, timeout=PATIENCE).status_code

    assert [status(path) for path in ["/healthz", "/readyz", "/accounts/login/"]] == [200, 200, 400]


def test_a_chunked_body_is_read_up_to_the_limit(server):
    def post(padding):
        chunks = [b"padding=", *[b"x" * 1000] * padding, b"&username=chunky&csrfmiddlewaretoken=" + b"a" * 32]
        headers = {"Cookie": "csrftoken=" + "a" * 32, "Content-Type": "application/x-www-form-urlencoded"}
        return httpx.post(f"{server.url}/accounts/login/", content=iter(chunks), headers=headers, timeout=PATIENCE)

    assert 'value="chunky"' in post(299).text
    assert post(300).status_code == 413


def test_create_user_links_to_the_port_in_use(server):
    link = server.run("create_user", "ana", "--role", "viewer").strip()

    assert link.startswith(server.url)
    assert httpx.get(link, timeout=PATIENCE).status_code == 302


def test_a_second_server_says_that_the_port_is_taken(server):
    port = urlsplit(server.url).port

    second = server.call("serve", "--port", port)

    assert second.returncode == 1
    assert f"Port {port} on 127.0.0.1 is already in use" in second.stderr
    assert "Traceback" not in second.stderr


def test_every_process_that_dies_is_replaced(server, tmp_path):
    for pid in server.children():
        os.kill(pid, signal.SIGKILL)

    enqueue(server, "touch", tmp_path / "done")

    assert get(server, "/healthz").status_code == 200
    wait_until((tmp_path / "done").exists, "the job")


def test_a_long_job_holds_up_no_short_one_and_fails_if_its_worker_dies(server, tmp_path):
    job, (worker, program) = start_long_job(server, tmp_path)
    enqueue(server, "touch", tmp_path / "done")
    wait_until((tmp_path / "done").exists, "the short job")
    assert outcome(server, job)[0] == "RUNNING"

    os.kill(worker, signal.SIGKILL)

    wait_until(lambda: outcome(server, job)[0] == "FAILED", "the job to fail")
    assert "stopped before this job finished" in outcome(server, job)[1]
    assert not alive(program)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_it_stops_cleanly(server, number):
    children, log = server.children(), server.log

    assert server.stop(number) == 0

    assert not any(map(alive, children))
    assert server.log == log


def test_a_request_in_flight_is_answered_before_it_stops(server):
    token = "a" * 32
    body = f"csrfmiddlewaretoken={token}&username=nobody&password=wrong".encode()
    head = (
        f"POST /accounts/login/ HTTP/1.1\r\nHost: localhost\r\nCookie: csrftoken={token}\r\nExpect: 100-continue\r\n"
        f"Content-Type: application/x-www-form-urlencoded\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", urlsplit(server.url).port), timeout=PATIENCE) as connection:
        connection.sendall(head.encode())
        assert connection.recv(1000).startswith(b"HTTP/1.1 100")

        server.process.terminate()
        wait_until(lambda: len(server.children()) <= 1, "the job workers to stop")
        connection.sendall(body)

        assert connection.recv(1000).startswith(b"HTTP/1.1 200")
    assert server.process.wait(PATIENCE) == 0


def test_sigkill_leaves_no_orphan_and_the_next_start_settles_the_job(server, tmp_path):
    job, job_processes = start_long_job(server, tmp_path)
    processes = [*server.children(), *job_processes]

    server.stop(signal.SIGKILL)

    wait_until(lambda: not any(map(alive, processes)), "every process to end")
    server.start()
    wait_until(lambda: outcome(server, job)[0] == "FAILED", "the job to fail")


def test_another_server_settles_the_job_of_one_that_never_returns(server, tmp_path):
    job, _ = start_long_job(server, tmp_path)
    # On PostgreSQL they share no disk.
    own = {"SKILLGENE_DATA_DIR": str(tmp_path / "other")} if "DATABASE_URL" in os.environ else {}
    with Server(tmp_path, "--workers", "1", env=server.env | own) as other:
        # Its worker for long jobs looks for dead ones before it takes this.
        enqueue(other, "touch_in_the_long_queue", tmp_path / "done")
        wait_until((tmp_path / "done").exists, "the other server's worker")
        assert outcome(other, job)[0] == "RUNNING"

        server.stop(signal.SIGKILL)

        wait_until(lambda: outcome(other, job)[0] == "FAILED", "the job to fail")


def guess(server, local_address="127.0.0.1"):
    form = {"username": "ana", "password": "wrong", "csrfmiddlewaretoken": "a" * 32}
    transport = httpx.HTTPTransport(local_address=local_address, verify=False)
    with httpx.Client(transport=transport, cookies={"csrftoken": "a" * 32}, timeout=PATIENCE) as client:
        return client.post(f"{server.url}/accounts/login/", data=form).status_code


def test_two_servers_start_at_once_on_a_new_database_and_share_the_sign_in_limit(tmp_path):
    first = Server(tmp_path, "--workers", "1")
    second = Server(tmp_path, "--workers", "1", env=first.env)
    try:
        for server in [first.launch(), second.launch()]:
            assert get(server.wait(), "/readyz").status_code == 200

        assert {guess(first) for _ in range(TRIES)} == {200}
        assert (guess(second), guess(second, local_address="127.0.0.2")) == (429, 200)
    finally:
        second.close()
        first.close()
