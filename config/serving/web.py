"""One granian worker, on a socket that the supervisor opened."""

import errno
import socket
from typing import Any, NoReturn

from django.core.management import CommandError
from granian.constants import Interfaces
from granian.log import LogLevels
from granian.net import SocketHolder
from granian.server import MPServer

from config.serving.warm import share_connections

BACKLOG = 1024
THREADS = 4
# Ways to listen on every address, each with the loopback address that then answers.
EVERY_ADDRESS = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}


def listen(host: str, port: int) -> socket.socket:
    """Open the port. Left to itself, granian would silently share it with a server that is already there."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=BACKLOG)
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise CommandError(
                f"Port {port} on {host} is already in use. Stop what is using it, or choose another port: "
                "`serve --port N`, or `make run PORT=N`."
            ) from error
        raise CommandError(f"Cannot listen on {host}, port {port}: {error}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    listener.setblocking(False)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://{url_host(EVERY_ADDRESS.get(host, host))}:{port}"


def url_host(host: str) -> str:
    return f"[{host}]" if ":" in host else host


class WebWorker(MPServer):
    """Granian would start a new interpreter for its worker and load Django again. This one serves in place."""

    def __init__(self, listener: socket.socket) -> None:
        super().__init__(
            "config.wsgi:application",
            interface=Interfaces.WSGI,
            blocking_threads=THREADS,
            log_level=LogLevels.error,
            log_dictconfig={"handlers": {}, "loggers": {}},
        )
        self.listener = listener
        share_connections()

    def _init_shared_socket(self) -> None:
        self._sso = self.listener
        self._shd = SocketHolder(self.listener.fileno(), False, BACKLOG)  # type: ignore[call-arg, assignment]

    def _spawn_worker(self, idx: int, target: Any, callback_loader: Any) -> NoReturn:  # type: ignore[override]
        super()._spawn_worker(idx, target, callback_loader).inner.run()
        raise SystemExit
