"""Runs Skillgene and its peers on the same workloads, one after another, and prints how they compare (Linux).

    python -m tests.benchmarks.peers [--quick] [--only NAME]... [--venvs DIR] [--json FILE]

`mlflow` is MLflow's prompt registry, `mlflow-skills` its skill registry, and `floor` a server that does no work.
One that is missing from the folder of virtual environments is installed there first, and so is this checkout, always.
"""

import argparse
import json
import signal
import subprocess
import sys
from pathlib import Path

from platformdirs import user_cache_path

from tests.benchmarks.registries import Floor, MlflowPrompts, MlflowSkills, Phoenix, Skillgene
from tests.benchmarks.workloads import benchmark

PEERS = {
    "skillgene": Skillgene,
    "mlflow": MlflowPrompts,
    "mlflow-skills": MlflowSkills,
    "phoenix": Phoenix,
    "floor": Floor,
}
OURS = {"skillgene", "floor"}


def fetch_all(result):
    return min(way["p50_ms"] for way in (result["fetch_all_bulk"], result["fetch_all_8_clients"]) if way)


# A label, where a result has the figure, and which of two figures is better.
FIGURES = [
    ("One live skill, ms", lambda result: result["fetch_live"]["p50_ms"], min),
    ("Reads a second, 8 clients", lambda result: result["fetch_live"]["per_s_8_clients"], max),
    ("The same, by wrk", lambda result: result["fetch_live"]["per_s_wrk"], max),
    ("All live skills, ms", fetch_all, min),
    ("History, first page, ms", lambda result: result["history_first_page"]["p50_ms"], min),
    ("History, whole, ms", lambda result: result["history_whole"]["p50_ms"], min),
    ("Add a revision, ms", lambda result: result["add_version"]["p50_ms"], min),
    ("Select, ms", lambda result: result["switch_live"]["p50_ms"], min),
    ("Revisions a second, 1 writer", lambda result: result["ingest_versions_per_s"], max),
    ("Revisions a second, 8 writers", lambda result: result["concurrent_writers"]["versions_per_s"], max),
    (
        "Import, revisions a second",
        lambda result: result.get("import_versions_per_s", result["ingest_versions_per_s"]),
        max,
    ),
    ("Diff visible, ms", lambda result: result["diff"].get("p50_ms"), min),
    ("Diff page, kB", lambda result: result["diff"].get("kb"), min),
    ("First start, s", lambda result: result["first_start_s"], min),
    ("Restart, s", lambda result: result.get("restart_s"), min),
    ("Memory (PSS), MiB", lambda result: result["memory_mib"]["pss"], min),
    ("Installed size, MiB", lambda result: result.get("installed_mib"), min),
]


def environment(name, folder):
    kind, venv = PEERS[name], folder / name.partition("-")[0]
    if kind is Skillgene or not any(
        venv.glob(f"lib/python*/site-packages/{kind.package.replace('-', '_')}-*.dist-info")
    ):
        print(f"Installing {kind.package} into {venv}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        subprocess.run([venv / "bin" / "python", "-m", "pip", "install", "--quiet", *kind.requirements], check=True)
    return venv


def lead(ours, theirs, best):
    return f"{theirs / ours if best is min else ours / theirs:.1f}x" if ours and theirs else "-"


def table(results):
    """Beside the products: Skillgene against the best peer, and the floor against it, which is the most there is."""
    ours = [name for name in ("skillgene", "floor") if name in results] if results.keys() - OURS else []
    yield ["", *results, *(f"{name} ahead" for name in ours)]
    for label, read, best in FIGURES:
        figures = {name: read(result) for name, result in results.items()}
        theirs = best(filter(None, (figure for name, figure in figures.items() if name not in OURS)), default=None)
        leads = [lead(figures[name], theirs, best) for name in ours]
        yield [label, *(f"{figure:g}" if figure else "-" for figure in figures.values()), *leads]
    writers = [result["concurrent_writers"] for result in results.values()]
    yield ["Writes refused, 8 writers", *(str(sum(each["errors"].values())) for each in writers)]
    yield ["Writes lost or duplicated", *(str(each["lost"] + each["duplicated"]) for each in writers)]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", choices=PEERS, action="append", help="run just these")
    parser.add_argument("--venvs", type=Path, default=user_cache_path("skillgene") / "peers")
    parser.add_argument("--quick", action="store_true", help="a smoke test, not for figures")
    parser.add_argument("--json", type=Path, help="also write every figure to this file")
    options = parser.parse_args()
    # Exit through `serving`, which stops the peer.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("Stopped."))
    results = {}
    for name in options.only or PEERS:
        venv = environment(name, options.venvs.absolute())
        print(f"Running {name}", file=sys.stderr)
        results[name] = benchmark(PEERS[name], venv, options.quick)
        if options.json:
            options.json.write_text(json.dumps(results, indent=2))
    for label, *cells in table(results):
        print(f"{label:30}", *(f"{cell:>16}" for cell in cells))


if __name__ == "__main__":
    main()
