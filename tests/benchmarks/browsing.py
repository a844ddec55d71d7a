"""From navigation to a visible diff in each product's own pages, with an empty browser cache."""

import shutil
from statistics import median_low

from playwright.sync_api import sync_playwright

from tests.benchmarks.texts import skill_versions
from tests.browser.conftest import BROWSERS, FLAGS, WIDE

RUNS, LINES = 5, 500
# Only the old version has this word, so only a comparison can show it.
REMOVED = "obsoleteword"
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
# Notes the first frame that holds the word. Some products draw their diff in a shadow root.
WATCH = """
const holds = (root) => root.textContent.includes("%s")
  || [...root.querySelectorAll("*")].some((node) => node.shadowRoot && holds(node.shadowRoot));
performance.setResourceTimingBufferSize(5000);
window.shown = new Promise((resolve, reject) => {
  const look = () => document.body && holds(document.body)
    ? setTimeout(() => resolve(performance.now())) : requestAnimationFrame(look);
  requestAnimationFrame(look);
  setTimeout(() => reject(new Error("No diff appeared.")), 120000);
});
"""
FIGURES = (
    """async () => [await shown, performance.getEntries().reduce((sum, part) => sum + (part.transferSize ?? 0), 0)]"""
)


def time_diff(peer):
    old, new = ("".join(text.splitlines(True)[:LINES]) for text in skill_versions(700, 2, 60_000))
    peer.create("skill-700")
    versions = [peer.add("skill-700", text) for text in (old.replace("\n- ", f"\n- {REMOVED} ", 1), new)]
    with sync_playwright() as playwright:
        executable = next(filter(None, map(shutil.which, BROWSERS)))
        browser = playwright.chromium.launch(executable_path=executable, args=[*FLAGS, LOOPBACK_ONLY])
        visits = [_visit(browser, peer, versions[-1]) for _ in range(RUNS)]
    milliseconds, size = map(median_low, zip(*visits, strict=True))
    return {"p50_ms": round(milliseconds), "kb": round(size / 1000)}


def _visit(browser, peer, version):
    address = str(peer.http.base_url)
    with browser.new_context(viewport=WIDE, base_url=address) as context:
        context.set_default_timeout(120_000)
        context.add_cookies([{"name": name, "value": value, "url": address} for name, value in peer.cookies.items()])
        context.add_init_script(WATCH % REMOVED)
        page = context.new_page()
        peer.open_diff(page, "skill-700", version)
        return page.evaluate(FIGURES)
