"""How soon `serve` answers after a restart, and its memory after load: python -m tests.benchmarks.serve"""

import http.client
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

from tests.server import Server

RESTARTS = 5
CLIENTS = 8
ROUNDS = 50
SKILL = "/p/sample/skills/migration-review/"
PAGES = ["/projects/", "/p/sample/", SKILL, f"{SKILL}evolution/", "/admin/", "/static/app.css"]
PREPARE = """
from django.contrib.auth.models import User
from django.test import Client
from genes.sample.history import create_sample
create_sample()
client = Client()
client.force_login(User.objects.create_superuser("admin"))
print(client.cookies["sessionid"].value)
"""


def browse(server, session, pages):
    connection = http.client.HTTPConnection(urlsplit(server.url).netloc)
    for page in pages:
        connection.request("GET", page, headers={"Cookie": f"sessionid={session}"})
        response = connection.getresponse()
        response.read()
        assert response.status == 200, (page, response.status)


def restart(server):
    """Seconds to the first answer, and the processor time that the supervisor took to get there."""
    server.stop()
    started = time.perf_counter()
    server.start()
    return time.perf_counter() - started, int(
        Path(f"/proc/{server.process.pid}/schedstat").read_text().split()[0]
    ) / 1e9


def main():
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server:
        session = server.run("shell", "-v0", "-c", PREPARE).strip()
        wall, processor = map(statistics.median, zip(*(restart(server) for _ in range(RESTARTS)), strict=True))
        print(f"restart to the first 200: {wall:.2f} s ({processor:.2f} s of processor time)")
        print(f"memory when idle: {server.memory():.0f} MiB PSS in {len(server.children()) + 1} processes")
        with ThreadPoolExecutor(CLIENTS) as pool:
            list(pool.map(lambda _: browse(server, session, PAGES * ROUNDS), range(CLIENTS)))
        print(f"memory after {CLIENTS * ROUNDS * len(PAGES)} requests: {server.memory():.0f} MiB PSS")


if __name__ == "__main__":
    main()
