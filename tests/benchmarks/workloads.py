"""Starts one product, gives it the shared workloads, and checks every answer."""

import hashlib
import json
import math
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import partial
from importlib.metadata import distributions
from pathlib import Path
from statistics import median_low
from time import perf_counter, sleep
from typing import Any

import httpx
import psutil

from tests.benchmarks.browsing import time_diff
from tests.benchmarks.registries import Peer
from tests.benchmarks.texts import skill_versions

CLIENTS, PAGE = 8, 50


@contextmanager
def serving(peer: Peer, venv: Path, home: Path) -> Iterator[tuple[int, float]]:
    """Run the peer in a process group of its own; yield its pid and the seconds to its first 200."""
    log, fill = home / "server.log", {"port": peer.http.base_url.port, "db": home / "peer.db", "home": home}
    with closing(sqlite3.connect(home / "peer.db")) as db:
        db.execute("PRAGMA journal_mode=WAL")  # Persistent; MLflow does not turn it on itself.
    env = {"HOME": str(home), "PATH": f"{venv / 'bin'}:{os.defpath}", "DO_NOT_TRACK": "true"}
    env.update(item.format_map(fill).partition("=")[::2] for item in peer.env)
    argv, start = [str(venv / "bin" / "python"), *(arg.format_map(fill) for arg in peer.args)], perf_counter()
    with log.open("ab") as out:
        child = subprocess.Popen(argv, cwd=home, env=env, stdout=out, stderr=out, process_group=0)
    try:
        while child.poll() is None:
            with suppress(httpx.TransportError):
                if peer.http.get(peer.health).status_code == 200:
                    break
            sleep(0.05)
        else:
            raise RuntimeError(f"the server exited:\n{log.read_text()[-2000:]}")
        seconds = round(perf_counter() - start, 2)
        peer.sign_in(venv / "bin" / "python", env)
        yield child.pid, seconds
    finally:
        for stop in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(child.pid, stop)
                child.wait(6)


def memory(pid: int) -> dict[str, int]:
    """Sum the resident (RSS) and proportional (PSS) memory of a process and all below it, in MiB."""
    parent = psutil.Process(pid)
    sizes = [process.memory_full_info() for process in (parent, *parent.children(recursive=True))]
    return {key: sum(getattr(size, key) for size in sizes) >> 20 for key in ("rss", "pss")}


def timed(action: Callable[[], object], wanted: object, count: int = 1) -> dict[str, float]:
    """Time `count` calls and check every result; p99 is given only where the sample bears it."""
    times = []
    for _ in range(count):
        start, result = perf_counter(), action()
        times.append(round((perf_counter() - start) * 1000, 2))
        if result != wanted:
            raise ValueError(f"wrong content: {result!r:.200} instead of {wanted!r:.200}")
    tail = {"p99_ms": sorted(times)[math.ceil(count * 0.99) - 1]} if count >= 100 else {}
    return {"p50_ms": median_low(times), **tail}


def rate_by_wrk(peer: Peer, seconds: int) -> float | None:
    """Reads a second with a client that is light enough to leave the cores to the server. It checks only the status."""
    if not ((path := peer.live_path("skill-0")) and shutil.which("wrk")):
        return None
    token = [f"-HAuthorization: {value}" for value in peer.http.headers.get_list("Authorization")]
    command = ["wrk", "-t1", f"-c{CLIENTS}", f"-d{seconds}", *token, str(peer.http.base_url.join(path))]
    report = subprocess.check_output(command, text=True)
    if "Non-2xx" in report or "Socket errors" in report:
        raise ValueError(report)
    return round(float(report.partition("Requests/sec:")[2].split()[0]))


def workloads(peer: Peer, pool: ThreadPoolExecutor, quick: bool, home: Path) -> dict[str, Any]:
    skills, depth, reads, seconds, writes = (20, 60, 100, 2, 40) if quick else (200, 500, 1000, 8, 200)
    corpus = {f"skill-{i}": skill_versions(i, 5) for i in range(skills)}
    out: dict[str, Any] = {"corpus": hashlib.sha256(json.dumps(corpus).encode()).hexdigest()[:12]}
    live = {name: corpus[name][i % 5] for i, name in enumerate(corpus)}  # Not always the newest version.
    errors: Counter[str] = Counter()

    def ingest(name: str, texts: list[str]) -> list[str]:
        peer.create(name)
        return [peer.add(name, text) for text in texts]

    def read_until(end: float) -> int:
        count = 0
        while perf_counter() < end:
            timed(fetch, live["skill-0"])
            count += 1
        return count

    def attempt(name: str, text: str) -> str:
        try:
            return peer.add(name, text)
        except httpx.HTTPError as error:
            errors[str(getattr(error, "response", type(error).__name__))] += 1
            return ""

    def reads_back(name: str, version: str, text: str) -> bool:
        peer.promote(name, version)
        return peer.live(name) == text

    fetch, start = partial(peer.live, "skill-0"), perf_counter()
    ids = {name: ingest(name, texts) for name, texts in corpus.items()}
    out["ingest_versions_per_s"] = round(skills * 5 / (perf_counter() - start), 1)
    if seconds_by_sync := peer.import_seconds(corpus, home / "repository"):
        out["import_versions_per_s"] = round(skills * 5 / seconds_by_sync, 1)

    for i, name in enumerate(corpus):
        peer.promote(name, ids[name][i % 5])
    read_until(perf_counter() + 1)  # Warm-up.
    out["fetch_live"], start = timed(fetch, live["skill-0"], reads), perf_counter()
    total = sum(pool.map(read_until, [start + seconds] * CLIENTS))
    out["fetch_live"]["per_s_8_clients"] = round(total / (perf_counter() - start), 1)
    out["fetch_live"]["per_s_wrk"] = rate_by_wrk(peer, seconds)
    out["fetch_all_8_clients"] = timed(lambda: list(pool.map(peer.live, live)), list(live.values()), 5)
    out["fetch_all_bulk"] = peer.bulk_live() and timed(peer.bulk_live, live, 5)

    first, *texts = skill_versions(200, depth)
    deep, adds = ingest("skill-200", [first]), []
    for text in texts:
        start = perf_counter()
        deep.insert(0, peer.add("skill-200", text))
        adds.append(round((perf_counter() - start) * 1000, 2))
    out["add_version"] = {"p50_ms": median_low(adds)}
    out["history_first_page"] = timed(partial(peer.history, "skill-200", PAGE), deep[:PAGE], 20)
    out["history_whole"] = timed(partial(peer.history, "skill-200", depth), deep, 7)

    switches = []
    for i in range(1, reads // 10 + 1):
        switches.append(timed(partial(peer.promote, "skill-0", ids["skill-0"][i % 5]), None)["p50_ms"])
        timed(fetch, corpus["skill-0"][i % 5])
    out["switch_live"] = {"p50_ms": median_low(switches), "max_ms": max(switches)}

    first, *texts = skill_versions(400, writes + 1)
    seed, start = ingest("skill-400", [first]), perf_counter()
    acked = [(v, text) for v, text in zip(pool.map(partial(attempt, "skill-400"), texts), texts, strict=True) if v]
    rate, listed = len(acked) / (perf_counter() - start), peer.history("skill-400", 1000)
    out["concurrent_writers"] = {
        "attempts": writes,
        "errors": dict(errors),
        "duplicated": len(acked) - len(dict(acked)),
        "lost": sum(v not in listed or not reads_back("skill-400", v, text) for v, text in acked),
        "stored_despite_error": len(set(listed) - {*seed, *dict(acked)}),
        "versions_per_s": round(rate, 1),
    }
    peer.create("skill-600")
    stored = attempt("skill-600", big := skill_versions(600, 1, 295_000)[0])
    return out | {"keeps_295_kb": bool(stored) and reads_back("skill-600", stored, big)}


def benchmark(kind: type[Peer], venv: Path, quick: bool = False) -> dict[str, Any]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        peer = kind(probe.getsockname()[1])
    site = next(venv.glob("lib/python*/site-packages"))
    versions = {d.name: d.version for d in distributions(path=[str(site)])}
    out: dict[str, Any] = {"peer": kind.__name__, "version": versions.get(peer.package), "quick": quick}
    out |= {"cores": os.cpu_count(), "load_before": round(os.getloadavg()[0], 2)}
    with tempfile.TemporaryDirectory() as home, ThreadPoolExecutor(CLIENTS) as pool, peer.http:
        with serving(peer, venv, Path(home)) as (pid, out["first_start_s"]):
            out |= workloads(peer, pool, quick, Path(home)) | {"memory_mib": memory(pid)}
            out["diff"] = time_diff(peer) if peer.open_diff else {}
        if not peer.keeps_data:
            return out
        with serving(peer, venv, Path(home)) as (_, out["restart_s"]):
            timed(partial(peer.live, "skill-1"), skill_versions(1, 2)[1])
    size = sum(f.stat().st_size for f in site.rglob("*") if f.is_file() and f.suffix != ".pyc")
    return out | {"installed_mib": size >> 20, "installed_packages": len(versions)}
