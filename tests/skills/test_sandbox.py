import multiprocessing
import os
import shutil
import socket
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from uuid import uuid4

import psutil
import pytest

from skills import sandbox
from skills.folders import EXECUTABLE, SYMLINK, File
from skills.sandbox import Limits
from skills.sandbox.jail import MB

pytestmark = pytest.mark.skipif(not shutil.which("bwrap"), reason="bubblewrap is not installed")


def become_nobody():
    # Root's own Python may be in a home that nobody else can enter.
    sys.base_prefix, sys.executable = "/usr", "/usr/bin/python3"
    os.setgroups([])
    os.setgid(65534)
    os.setuid(65534)


@pytest.fixture(params=["this user", "an ordinary user"])
def run(request):
    if request.param == "this user":
        return sandbox.run
    if os.geteuid() != 0 or not Path("/usr/bin/python3").exists():
        pytest.skip("changing user needs root and /usr/bin/python3")

    def run_as_nobody(*arguments, **options):
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork"), become_nobody) as pool:
            return pool.submit(sandbox.run, *arguments, **options).result()

    return run_as_nobody


def script(source):
    return "python test.py", {"test.py": File(source.encode())}


def running(marker):
    return [process for process in psutil.process_iter(["cmdline"]) if marker in (process.info["cmdline"] or [])]


def test_captures_output_errors_exit_code_and_files(run):
    folder = {
        "bin/go": File(b"#!/bin/sh\ncat link; echo oops >/dev/stderr; echo new >made; rm old; exit 3", EXECUTABLE),
        "数据 1.txt": File("你好\n".encode()),
        "link": File("数据 1.txt".encode(), SYMLINK),
        "old": File(b""),
    }
    result = run("bin/go", folder)
    assert (result.stdout, result.stderr, result.exit_code) == ("你好\n", "oops\n", 3)
    assert result.made == {"made": File(b"new\n")}
    assert set(result.files) == {"bin/go", "数据 1.txt", "link", "made"}


def test_output_of_any_bytes_becomes_storable_text(run):
    assert run(r"printf 'a\0\377'").stdout == "a\ufffd\ufffd"


def test_cannot_read_the_data_folder_or_the_code(run, settings, tmp_path):
    settings.DATA_DIR = tmp_path
    (tmp_path / "secret_key").write_text("hidden")
    result = run(f"ln -s {tmp_path}/secret_key out; cat out {settings.BASE_DIR}/manage.py")
    assert (result.stdout, result.stderr.count("No such file")) == ("", 2)
    assert result.made["out"].mode == SYMLINK


def test_a_data_folder_among_the_systems_files_is_hidden(run, settings):
    assert run("ls /usr/share").stdout
    settings.DATA_DIR = Path("/usr/share")
    assert run("ls /usr/share").stdout == ""


def test_cannot_read_the_model_key(run, monkeypatch):
    monkeypatch.setenv("SKILLGENE_MODEL_KEY", "not-for-skills")
    output = run("env; cat /proc/*/environ /proc/*/cmdline").stdout
    assert "HOME=/tmp" in output
    assert "not-for-skills" not in output


@pytest.mark.parametrize("allowed", [False, True])
def test_reaches_a_loopback_listener_only_if_the_operator_allows_it(run, settings, allowed):
    settings.SANDBOX_NETWORK = allowed
    with socket.create_server(("127.0.0.1", 0)) as listener:
        result = run(*script(f"import socket; socket.create_connection({listener.getsockname()})"))
    assert result.ok == allowed
    assert ("ConnectionRefusedError" in result.stderr) != allowed


def test_writes_only_to_its_own_folders(run):
    result = run("for place in / /usr /dev /dev/shm /etc /tmp /work; do touch $place/x && echo $place; done")
    assert result.stdout.split() == ["/tmp", "/work"]


def test_cannot_outlive_its_time_limit(run):
    marker = uuid4().hex
    result = run(f"trap '' TERM; setsid bash -c 'sleep 600; :' {marker} & sleep 600", limits=Limits(seconds=1))
    assert (result.exit_code, result.limit) == (137, "it ran for more than 1 seconds")
    assert not running(marker)


def test_background_processes_end_with_the_command(run):
    marker = uuid4().hex
    result = run(f"setsid bash -c 'sleep 600; :' {marker} & echo done")
    assert (result.stdout, result.stderr, result.ok) == ("done\n", "", True)
    assert not running(marker)


def test_one_process_cannot_exhaust_memory(run):
    assert "MemoryError" in run(*script("bytearray(200 << 20)"), limits=Limits(memory=100 * MB)).stderr


def test_many_processes_share_the_memory_limit(run):
    source = "import os, time; os.fork(); os.fork(); held = b'x' * (50 << 20); time.sleep(600)"
    assert run(*script(source), limits=Limits(memory=100 * MB)).limit == "it used more than 100 MB of memory"


def test_cannot_exhaust_processes(run):
    source = """
import os, time
for count in range(100):
    try:
        if not os.fork():
            time.sleep(600)
    except BlockingIOError:
        break
print(count)
"""
    assert 0 < int(run(*script(source), limits=Limits(processes=16)).stdout) < 16


@pytest.mark.parametrize("place", ["/work", "/tmp"])
def test_cannot_exhaust_the_disk(run, place):
    result = run(f"head -c 20M /dev/zero >{place}/big", limits=Limits(disk=2 * MB))
    assert "No space left" in result.stderr


def test_cannot_make_endless_empty_files(run):
    assert run("touch /tmp/{1..300}; sleep 600", limits=Limits(files=100)).limit == "it made more than 100 files"


def test_a_huge_sparse_file_is_not_brought_back(run):
    result = run("truncate -s 1G hole", limits=Limits(disk=MB, files=100))
    assert result.limit
    assert not result.made


def test_endless_output_is_cut_off(run):
    result = run("yes", limits=Limits(output=1000))
    assert (len(result.stdout), result.ok) == (1000, False)


@pytest.mark.parametrize(
    "command", ["unshare --user true", "python -c 'import os; os.memfd_create(\"x\")'", "ipcmk -M1"]
)
def test_cannot_hold_memory_outside_the_limits(run, command):
    assert "not implemented" in run(command).stderr


def test_threads_and_subprocesses_work(run):
    source = "import subprocess, threading; threading.Thread(target=subprocess.run, args=[['echo', 'hi']]).start()"
    assert run(*script(source)).stdout == "hi\n"


def test_a_checkpoint_that_raises_ends_the_sandbox():
    marker = uuid4().hex

    def stop_once_started():
        if running(marker):
            raise InterruptedError

    with pytest.raises(InterruptedError):
        sandbox.run(f"bash -c 'sleep 600; :' {marker}", checkpoint=stop_once_started)
    assert not running(marker)


def test_the_sandbox_dies_with_its_worker():
    marker = uuid4().hex
    worker = multiprocessing.get_context("fork").Process(target=sandbox.run, args=[f"bash -c 'sleep 600; :' {marker}"])
    worker.start()
    while not running(marker) and worker.is_alive():
        time.sleep(0.05)
    sleepers = running(marker)
    worker.kill()
    worker.join()
    assert sleepers
    for _ in range(200):
        if running(marker):
            time.sleep(0.05)
    assert not running(marker)


def test_a_command_that_cannot_be_passed_fails_clearly():
    assert "no NUL" in sandbox.run("echo \0").stderr


def test_the_probe_says_what_to_install(monkeypatch):
    sandbox.probe()
    monkeypatch.setenv("PATH", "")
    with pytest.raises(sandbox.SandboxUnavailable, match="apt install bubblewrap"):
        sandbox.probe()


def test_the_probe_reports_why_bubblewrap_failed(monkeypatch, tmp_path):
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: No permissions to create a namespace' >&2; exit 1")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(sandbox.SandboxUnavailable, match=r"No permissions.*user namespaces"):
        sandbox.probe()
