// Adds to a diff that already works without it: folds that open without a reload, parts that load on
// scrolling, and keyboard shortcuts. Listeners sit on the document, so they outlive every htmx swap.
(() => {
  if (window.skillgeneDiff) return;
  window.skillgeneDiff = true;

  const ANCHOR = /^#(f[0-9a-f]{10})(?:-([LR])(\d+))?$/;
  const LAYOUT = "skillgene-diff-unified";
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const top = (element) => element.getBoundingClientRect().top;
  const loading = new WeakMap();
  let focusAfterSwap = false;

  function focus(element, block = "center") {
    if (!element.matches("a[href]")) element.tabIndex = -1;
    element.focus({ preventScroll: true });
    if (block) element.scrollIntoView({ block });
  }

  // Resolves to the first element that replaced the link, or to null if nothing came.
  function load(link, url = link.dataset.part) {
    if (!loading.has(link)) loading.set(link, replace(link, url).finally(() => loading.delete(link)));
    return loading.get(link);
  }

  async function replace(link, url) {
    link.setAttribute("aria-busy", "true");
    const template = document.createElement("template");
    try {
      const response = await fetch(url, { redirect: "manual" });
      if (!response.ok) return null;
      template.innerHTML = await response.text();
    } catch {
      return null;
    } finally {
      link.removeAttribute("aria-busy");
    }
    const old = link.closest(".dv-row") ?? link;
    const first = template.content.firstElementChild;
    const hadFocus = old.contains(document.activeElement);
    all(".dv-more", template.content).forEach((more) => nearby.observe(more));
    nearby.unobserve(link);
    old.replaceWith(template.content);
    if (hadFocus && first) focus(first, null);
    return first;
  }

  // The focused part of a file, while it is in view.
  function reading() {
    const here = document.activeElement;
    const box = here.getBoundingClientRect();
    return here.closest(".dv-file") && box.bottom > 0 && box.top < innerHeight ? here : null;
  }

  // A part above that place waits for a click, since loading it would push the place away.
  function loadNearby({ target, isIntersecting }) {
    if (isIntersecting && !(reading() && top(target) < top(reading()))) load(target);
  }

  const nearby = new IntersectionObserver((entries) => entries.forEach(loadNearby), { rootMargin: "200px" });

  // Shows a file or a line, loading the part that holds it. False if its file is not on this page.
  async function reveal(hash) {
    const [, key, side, number] = ANCHOR.exec(hash) ?? [];
    const file = key && document.getElementById(key);
    if (!file) return false;
    const holds = (gap) => {
      const [first, last] = (gap.dataset[side.toLowerCase()] ?? "").split("-").map(Number);
      return "wholeFile" in gap.dataset || (first <= number && number <= last);
    };
    let gap;
    for (let tries = 0; side && tries < 3 && (gap = all(".dv-gap", file).find(holds)); tries++) {
      await load(gap, gap.dataset.part.replace(/open=[^&]*$/, `open=${key}:${side}${number}`));
    }
    const target = document.getElementById(hash.slice(1)) ?? file;
    if (target === file) focus(file, "start");
    else {
      mark(target);
      focus(target.parentElement);
    }
    return true;
  }

  function mark(line) {
    all(".dv-target").forEach((other) => other.classList.remove("dv-target"));
    line.classList.add("dv-target");
  }

  async function followAnchor() {
    const key = ANCHOR.exec(location.hash)?.[1];
    if (!key || (await reveal(location.hash))) return;
    const listed = document.querySelector(`.dv-list a[href$="#${key}"]`);
    if (listed) location.replace(listed.pathname + listed.search + location.hash);
  }

  // The next or previous match, counted from the focus if that is in view, or else from the top of the window.
  function neighbour(selector, step) {
    const here = reading();
    const wanted = step > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
    const found = all(selector).filter((element) =>
      here ? here.compareDocumentPosition(element) & wanted : step > 0 === top(element) >= 0,
    );
    return found.at(step > 0 ? 0 : -1);
  }

  function turnPage(step) {
    document.querySelector(`[data-diff-page="${step > 0 ? "next" : "previous"}"]`)?.click();
  }

  async function goToChange(step) {
    const next = neighbour(".dv-change, .dv-more", step);
    if (!next) return turnPage(step);
    focus(next);
    if (next.matches(".dv-more")) await load(next);
  }

  function goToFile(step) {
    const next = neighbour(".dv-file", step);
    if (next) focus(next, "start");
    else turnPage(step);
  }

  function openFold() {
    const from = reading() ? top(reading()) : 0;
    const distance = (gap) => Math.abs(top(gap) - from);
    const [nearest] = all(".dv-fold").sort((a, b) => distance(a) - distance(b));
    if (!nearest) return;
    focus(nearest, "nearest");
    nearest.click();
  }

  function switchBase() {
    const from = (url) => new URLSearchParams(url.search).get("from");
    const other = all("a[data-diff-base]").find((link) => !link.ariaCurrent && from(link) !== from(location));
    focusAfterSwap = Boolean(other);
    other?.click();
  }

  // A browser that blocks storage still switches; it only forgets.
  let unified = false;
  try {
    unified = localStorage.getItem(LAYOUT) === "true";
  } catch {}

  function applyLayout() {
    all("[data-diff]").forEach((diff) => diff.classList.toggle("dv-unified", unified));
    all("[data-diff-layout]").forEach((button) => button.setAttribute("aria-pressed", unified));
  }

  function toggleLayout() {
    unified = !unified;
    applyLayout();
    try {
      localStorage.setItem(LAYOUT, unified);
    } catch {}
  }

  const shortcuts = {
    n: () => goToChange(1),
    p: () => goToChange(-1),
    "]": () => goToFile(1),
    "[": () => goToFile(-1),
    o: openFold,
    b: switchBase,
    u: toggleLayout,
    "?": () => {
      const keys = document.querySelector(".dv-keys");
      if (keys && (keys.open = !keys.open)) keys.firstElementChild.focus();
    },
  };

  document.addEventListener("keydown", (event) => {
    const typing = event.target.isContentEditable || event.target.closest?.("input, textarea, select");
    // Many layouts type brackets with AltGr, which Windows reports as Ctrl and Alt, or with Option on a Mac.
    const modified = event.metaKey || (!"[]".includes(event.key) && (event.ctrlKey || event.altKey));
    if (event.key === "Escape") all(".dv-keys").forEach((keys) => (keys.open = false));
    if (typing || modified || (event.ctrlKey && !event.altKey) || event.defaultPrevented) return;
    if (!Object.hasOwn(shortcuts, event.key) || !document.querySelector("[data-diff]")) return;
    event.preventDefault();
    shortcuts[event.key]();
  });

  // Capturing gets here before a boosted link's own listener.
  document.addEventListener(
    "click",
    async (event) => {
      if (event.target.closest("[data-diff-layout]")) return toggleLayout();
      const link = event.target.closest("[data-diff] a");
      if (!link || event.metaKey || event.ctrlKey || event.shiftKey) return;
      const onPage = document.getElementById(ANCHOR.exec(link.hash)?.[1]);
      if (!link.dataset.part && !onPage) return;
      event.preventDefault();
      event.stopPropagation();
      if (!link.dataset.part) {
        history.replaceState(history.state, "", link.hash);
        if (link.matches(".dv-side > a")) mark(link.parentElement);
        else reveal(link.hash);
      } else if (!(await load(link))) location.assign(link.href);
    },
    true,
  );

  // Dragging over one side selects that side alone.
  document.addEventListener("pointerdown", (event) => {
    const side = event.target.closest?.(".dv-row > *");
    const diff = event.target.closest?.("[data-diff]");
    const twoColumns = side && getComputedStyle(side.parentElement).display === "grid";
    if (diff) diff.dataset.selecting = twoColumns ? (side.previousElementSibling ? "new" : "old") : "";
  });

  const started = new WeakSet();
  function start() {
    const diff = document.querySelector("[data-diff]");
    if (!diff || started.has(diff)) return;
    started.add(diff);
    applyLayout();
    nearby.disconnect();
    all(".dv-more").forEach((more) => nearby.observe(more));
    if (focusAfterSwap) focus(diff.querySelector(".dv-file") ?? diff, null);
    else followAnchor();
    focusAfterSwap = false;
  }

  addEventListener("hashchange", followAnchor);
  for (const name of ["DOMContentLoaded", "htmx:afterSettle", "htmx:historyRestore"]) document.addEventListener(name, start);
  start();
})();
