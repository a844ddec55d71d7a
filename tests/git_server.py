"""A git HTTP server on loopback, which can ask for a password or hang."""

import base64
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class GitServer(ThreadingHTTPServer):
    """Serves the repositories in `root`. Set `login` to "user:password" to make them private."""

    def __init__(self, root, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.root, self.login, self.hangs, self.requests = root, None, False, []
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.stopped = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.stopped.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append((self.command, self.headers["Authorization"]))
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        if server.hangs:
            server.stopped.wait()
        elif (
            server.login
            and self.headers["Authorization"] != "Basic " + base64.b64encode(server.login.encode()).decode()
        ):
            self._answer(b"401", b'WWW-Authenticate: Basic realm="git"', b"")
        else:
            headers, _, content = self._backend(body).partition(b"\r\n\r\n")
            self._answer(headers[8:11] if headers.startswith(b"Status: ") else b"200", headers, content)

    do_POST = do_GET

    def _answer(self, status, headers, content):
        self.wfile.write(
            b"HTTP/1.0 %b -\r\n%b\r\nContent-Length: %d\r\n\r\n%b" % (status, headers, len(content), content)
        )

    def _backend(self, body):
        path, _, query = self.path.partition("?")
        environment = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.server.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers["Git-Protocol"] or "",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers["Content-Type"] or "",
            "HTTP_CONTENT_ENCODING": self.headers["Content-Encoding"] or "",
        }
        return subprocess.run(["git", "http-backend"], env=environment, input=body, capture_output=True).stdout
