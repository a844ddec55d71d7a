"""From navigation to a visible diff, with an empty browser cache: python -m tests.benchmarks.diff

With SKILLGENE_HISTORIES, the largest SKILL.md in gstack.bundle is timed too.
"""

import os
import random
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser.conftest import BROWSERS, FLAGS, WIDE
from tests.gitrepo import GitRepo, skill_md
from tests.server import SIGN_IN, Server

RUNS = 7
WORDS = "read check run the a schema suite invoice plan before after unless empty report gaps then stop retry".split()  # noqa: SIM905
# Runs before the page's own scripts, and notes the first frame that follows the first changed row.
WATCH = """
window.shown = new Promise((resolve) => {
  const look = () => document.querySelector(".dv-change")
    ? setTimeout(() => resolve(performance.now())) : requestAnimationFrame(look);
  requestAnimationFrame(look);
});
"""
FIGURES = """async () => {
  const [page] = performance.getEntriesByType("navigation");
  const bytes = [page, ...performance.getEntriesByType("resource")].reduce((sum, part) => sum + part.transferSize, 0);
  return [await shown, page.responseStart - page.requestStart, bytes / 1000];
}"""


def prose(rng, count):
    return [f"- {' '.join(rng.choices(WORDS, k=11))} #{rng.randrange(10_000)}.\n" for _ in range(count)]


def edited(rng, lines, count):
    changed = set(rng.sample(range(len(lines)), count))
    return "".join(line.replace(" ", " quietly ", 1) if n in changed else line for n, line in enumerate(lines))


def cases(folder):
    """Each case's files before and after."""
    rng = random.Random(1)
    short, long, words = prose(rng, 500), prose(rng, 5000), rng.choices(WORDS, k=180_000)
    files = {f"references/{number}.md": prose(rng, 60) for number in range(1000)}
    yield "500-lines", {"": "".join(short)}, {"": edited(rng, short, 10)}
    yield "5000-line-rewrite", {"": "".join(long)}, {"": "".join(prose(rng, 5000))}
    yield "5000-edited-lines", {"": "".join(long)}, {"": edited(rng, long, 5000)}
    yield "1-mb-line", {"": " ".join(words)}, {"": " ".join([*words[:90_000], "quietly", *words[90_000:]])}
    yield (
        "1000-files",
        {"": "", **{path: "".join(lines) for path, lines in files.items()}},
        {path: edited(rng, lines, 3) for path, lines in files.items()},
    )
    if histories := os.environ.get("SKILLGENE_HISTORIES"):
        yield "largest-real", *({"SKILL.md": text} for text in largest_real(Path(histories), folder))


def largest_real(histories, folder):
    subprocess.run(["git", "clone", "--quiet", histories / "gstack.bundle", folder / "gstack"], check=True)
    repo = GitRepo(folder / "gstack")
    listing = repo.git("cat-file", "--batch-all-objects", "--batch-check=%(objectsize) %(objectname)")
    blob = max((line.split() for line in listing.splitlines()), key=lambda pair: int(pair[0]))[1]
    changes = (line.split() for line in repo.git("log", "--raw", "--no-abbrev", "--format=").splitlines())
    before = next(change[2] for change in changes if change[3:4] == [blob])
    return [repo.git("cat-file", "blob", name) for name in (before, blob)]


def in_folder(name, files):
    """The path "" stands for the body of SKILL.md."""
    return {f"{name}/{path or 'SKILL.md'}": text if path else skill_md(name, text) for path, text in files.items()}


def visit(browser, server, session, name):
    with browser.new_context(viewport=WIDE) as context:
        context.add_cookies([{"name": "sessionid", "value": session, "url": server.url}])
        context.add_init_script(WATCH)
        page = context.new_page()
        page.goto(f"{server.url}/p/default/skills/{name}/evolution/?from=1&to=2")
        return page.evaluate(FIGURES)


def main():
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server, sync_playwright() as playwright:
        repo, names = GitRepo(Path(folder, "repo")), []
        for name, before, after in cases(Path(folder)):
            repo.commit(in_folder(name, before))
            repo.commit(in_folder(name, after))
            names.append(name)
        server.run("sync_skills", repo)
        session = server.run("shell", "-v0", "-c", SIGN_IN).strip()
        executable = next(filter(None, map(shutil.which, BROWSERS)))
        browser = playwright.chromium.launch(executable_path=executable, args=FLAGS)
        rounds = [[visit(browser, server, session, name) for name in names] for _ in range(RUNS)]

    print(f"{'case':20}{'first ms':>10}{'median ms':>11}{'ratio':>7}{'server ms':>11}{'kB':>6}")
    base = statistics.median(visits[0][0] for visits in rounds)
    for name, visits in zip(names, zip(*rounds, strict=True), strict=True):
        total, serving, size = map(statistics.median, zip(*visits, strict=True))
        print(f"{name:20}{visits[0][0]:10.0f}{total:11.0f}{total / base:7.1f}{serving:11.0f}{size:6.0f}")


if __name__ == "__main__":
    main()
