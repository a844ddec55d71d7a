"use strict";

function toast(text) {
  const box = document.getElementById("toast");
  box.textContent = text;
  box.hidden = false;
  clearTimeout(toast.timer);
  toast.timer = setTimeout(() => (box.hidden = true), 8000);
}

document.addEventListener("htmx:sendError", () => toast("The server cannot be reached. Nothing was changed here."));
document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  const page = new DOMParser().parseFromString(xhr.responseText, "text/html");
  const fallback = xhr.status === 401 ? "Your sign-in has expired." : `The server answered ${xhr.status}.`;
  toast(page.getElementById("error-message")?.textContent ?? fallback);
});

// A scrolling list keeps its place across a swap, and shows its current row.
const scrolled = new Map();
function placeLists() {
  for (const list of document.querySelectorAll("[data-keep-scroll]")) {
    const current = list.querySelector(".is-to");
    list.scrollTop = scrolled.get(list.dataset.keepScroll) ?? (current ? current.offsetTop - list.clientHeight / 3 : 0);
  }
}
document.addEventListener("DOMContentLoaded", placeLists);
document.addEventListener("htmx:afterSwap", placeLists);
document.addEventListener("htmx:beforeSwap", () => {
  scrolled.clear();
  for (const list of document.querySelectorAll("[data-keep-scroll]")) scrolled.set(list.dataset.keepScroll, list.scrollTop);
});

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(except);
}
document.addEventListener("keydown", (event) => event.key === "Escape" && closeMenus(null));

document.addEventListener("click", async ({ target }) => {
  closeMenus(target);
  const button = target.closest(".copyable button");
  if (!button) return;
  const text = button.parentElement.querySelector("pre");
  // The clipboard is only offered over HTTPS and on localhost; the selection serves everywhere else.
  getSelection().selectAllChildren(text);
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(text.textContent);
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
});
