"""Reading all live skills from a real server, through each way of delivery. Each skill has 8.5 KB of text.

python -m tests.benchmarks.delivery [SKILLS ...]
"""

import statistics
import subprocess
import sys
import tempfile
import time

import httpx
import psutil

from tests.server import Server

GENERATE = [sys.executable, "-m", "tests.benchmarks.large", "--revisions=1", "--evaluations=0", "--size=8500"]
LOAD = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "tools/call",
    "params": {"name": "load_skill", "arguments": {"name": "s0"}},
}


def measure(server, skills):
    processes = [psutil.Process(pid) for pid in server.children()]

    def timed(label, work, repeats=30 if skills <= 500 else 1):
        times, before = [], sum(sum(process.cpu_times()[:2]) for process in processes)
        for _ in range(repeats):
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
        cpu = (sum(sum(process.cpu_times()[:2]) for process in processes) - before) / repeats
        figures = f"{statistics.median(times) * 1000:9.1f} ms, server CPU {cpu * 1000:8.1f} ms"
        print(f"{skills:6} skills  {label:24}{figures}, {server.memory():4.0f} MiB", flush=True)

    token = server.env["SKILLGENE_TOKEN"] = server.run("create_token", "bench", "--role", "agent").strip()
    with httpx.Client(base_url=server.url, headers={"Authorization": f"Bearer {token}"}, timeout=600) as http:
        root = "/projects/" + http.get("/projects").json()["items"][0]["project_uuid"]
        for route in ("context", "bundle"):
            timed(f"{route}, first", lambda route=route: http.get(f"{root}/{route}").raise_for_status(), 1)
            timed(route, lambda route=route: http.get(f"{root}/{route}").raise_for_status())
        timed("context with a subject", lambda: http.get(f"{root}/context?subject=ada").raise_for_status())
        condition = {"If-None-Match": http.get(f"{root}/context").headers["ETag"]}
        timed("context, unchanged", lambda: http.get(f"{root}/context", headers=condition), 30)
        timed("MCP load_skill, first", lambda: http.post("/mcp", json=LOAD).raise_for_status(), 1)
        timed("MCP load_skill", lambda: http.post("/mcp", json=LOAD).raise_for_status(), 30)
    for label in ("export --url", "export --url, unchanged"):
        timed(label, lambda: server.run("export_skills", "exported", "--url", server.url), 1)


if __name__ == "__main__":
    for count in map(int, sys.argv[1:] or [200, 10_000]):
        with tempfile.TemporaryDirectory() as folder, Server(folder) as running:
            subprocess.run([*GENERATE, str(count)], env=running.env, check=True)
            measure(running, count)
