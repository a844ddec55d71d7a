"""The bubblewrap command line: what a sandboxed command can see and use."""

import os
import platform
import secrets
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings

from skills.errors import Conflict
from skills.sandbox import seccomp

MB = 1024 * 1024
PROGRAMS = "/usr/local/bin:/usr/bin:/bin"
WRITABLE = ("/work", "/tmp")
SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/localtime", "/etc/ld.so.cache")
NETWORK = ("/etc/resolv.conf", "/etc/hosts", "/etc/ssl/certs", "/etc/pki/tls/certs", "/etc/pki/ca-trust")
# The range that systemd also lends out for a moment. A user each keeps two sandboxes from sharing a process limit.
SPARE_USERS = range(61184, 65520)

# Unpacks the folder from standard input, runs the command, ends what it left running and sends the folder back.
WRAPPER = """
tar -xmf - || exit 125
bash -c "$1" </dev/null {out}>&-
code=$?
kill -KILL -1 2>/dev/null
tar -cf - --hard-dereference . >&{out} 2>/dev/null
exit $code
"""


class SandboxUnavailable(Conflict):
    """This machine cannot run untrusted code. The message says what to install or allow."""


@dataclass(frozen=True)
class Limits:
    seconds: float = 30
    memory: int = 1024 * MB
    processes: int = 64
    disk: int = 64 * MB
    files: int = 20_000
    output: int = 1 * MB


def system_call_filter() -> bytes:
    if sys.platform != "linux" or platform.machine() not in seccomp.MACHINES:
        raise SandboxUnavailable("The sandbox needs Linux on x86-64 or ARM64. Run Skillgene in a Linux machine.")
    return seccomp.compile_filter(seccomp.MACHINES[platform.machine()])


def command_line(command: str, limits: Limits, *, folder_size: int, filter_fd: int, archive_fd: int) -> list[str]:
    bwrap = shutil.which("bwrap")
    if not bwrap:
        raise SandboxUnavailable("The sandbox needs bubblewrap. Install it: apt install bubblewrap util-linux")
    isolation, drop_root = _identity()
    return [
        *(bwrap, "--die-with-parent", "--new-session", "--seccomp", str(filter_fd), *isolation),
        *("--unshare-ipc", "--unshare-pid", "--unshare-uts", "--unshare-cgroup-try", "--hostname", "sandbox"),
        *(() if settings.SANDBOX_NETWORK else ("--unshare-net",)),
        *_file_system(limits.disk + folder_size),
        *_environment(),
        *drop_root,
        *("prlimit", f"--data={limits.memory}", f"--nproc={limits.processes}", "--nofile=256", "--core=0", "--"),
        *("bash", "-c", WRAPPER.format(out=archive_fd), "sandbox", command),
    ]


def _identity() -> tuple[list[str], list[str]]:
    if os.geteuid() != 0:
        return ["--unshare-user", "--cap-drop", "ALL", "--uid", "65534", "--gid", "65534"], []
    # The kernel exempts root from the process limit even inside a user namespace, so really become someone else.
    user = secrets.choice(SPARE_USERS)
    return (
        ["--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"],
        ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups", "--inh-caps=-all", "--no-new-privs"],
    )


def _file_system(disk: int) -> list[str]:
    shared = [Path(path) for path in (*SYSTEM, sys.base_prefix, *(NETWORK if settings.SANDBOX_NETWORK else ()))]
    options = ["--proc", "/proc", "--dev", "/dev"]
    for path in WRITABLE:
        options += ["--perms", "1777", "--size", str(disk), "--tmpfs", path]
    for shown in shared:
        for parent in reversed(shown.parents[:-1]):
            options += ["--dir", str(parent)]
        options += ["--ro-bind-try", str(shown), str(shown)]
    for hidden in _private_places(shared):
        options += ["--tmpfs", hidden, "--remount-ro", hidden]
    options += ["--dir", "/sandbox"]
    for name in ("python", "python3"):
        options += ["--symlink", os.path.realpath(sys.executable), f"/sandbox/{name}"]
    return [*options, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/work"]


def _private_places(shared: list[Path]) -> list[str]:
    """Where our own folders would show through, as /usr/src/app does in a container."""
    data, code = Path(settings.DATA_DIR).resolve(), Path(settings.BASE_DIR).resolve()
    return [
        str(shown / folder.relative_to(shown.resolve()))
        for folder in (data, code)
        for shown in shared
        if folder.is_relative_to(shown.resolve()) and folder.is_dir()
    ]


def _environment() -> list[str]:
    variables = {
        "PATH": f"/sandbox:{PROGRAMS}",
        "HOME": "/tmp",
        "LANG": "C.UTF-8",
        "TZ": settings.TIME_ZONE,
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    return [part for name, value in variables.items() for part in ("--setenv", name, value)]
