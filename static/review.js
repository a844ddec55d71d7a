// Keys for lists and for deciding. The diff viewer has n, p, [, ], o, b, u and ?.
(() => {
  const find = (selector) => document.querySelector(selector);

  function moveRow(step) {
    const rows = [...document.querySelectorAll("[data-row]")];
    const at = rows.indexOf(document.activeElement);
    rows[at < 0 ? 0 : at + step]?.focus();
  }

  // A key only chooses the verdict. Nothing is decided until Enter follows a reason.
  function arm(button) {
    find(".armed")?.classList.remove("armed");
    button?.classList.add("armed");
    find("[data-armed]").textContent = button ? `Type a reason, then Enter to ${button.value}. Escape cancels.` : "";
    button?.form.elements.reason.focus({ preventScroll: true });
  }

  function inField(event) {
    if (event.key === "Escape" && event.target.name === "reason") event.target.blur();
    else if (event.key === "ArrowDown" && event.target.type === "search") moveRow(1);
    else if (event.key === "Enter" && !event.shiftKey && find(".armed")) event.target.form.requestSubmit(find(".armed"));
    else return;
    event.preventDefault();
  }

  document.addEventListener("keydown", (event) => {
    // Safari reports the Enter that ends an input method's composition only by this key code.
    if (event.isComposing || event.keyCode === 229 || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.closest("input, textarea, select")) return inField(event);
    const key = CSS.escape(event.key);
    const verdict = find(`[data-verdict="${key}"]:enabled`);
    const target = find(`[data-key="${key}"]`);
    if (verdict) arm(verdict);
    else if (target?.matches("input")) target.focus();
    else if (target) target.click();
    else if (event.key === "j" || event.key === "k") moveRow(event.key === "j" ? 1 : -1);
    else return;
    event.preventDefault();
  });

  document.addEventListener("focusout", ({ target }) => target.matches("#verdict textarea") && arm(null));

  // A second press would be refused as stale, and that refusal would hide that the first one worked.
  let sentAt = -Infinity;
  document.addEventListener("submit", (event) => {
    if (event.target.id !== "verdict") return;
    if (event.timeStamp - sentAt < 2000) event.preventDefault();
    else sentAt = event.timeStamp;
  });

  function showCurrent() {
    const list = find("[data-follow]");
    const row = list?.querySelector("[aria-current]")?.closest("li");
    if (row) list.scrollTop = row.offsetTop - list.clientHeight / 3;
  }
  document.addEventListener("DOMContentLoaded", showCurrent);
  document.addEventListener("htmx:afterSwap", ({ target }) => target.id === "commit" && showCurrent());
})();
