// Adds to a form that already works without it: one file at a time, no reloads, and a draft that survives one.
import { draftKeys, dropDraft, loadDraft, storeDraft } from "./editor.drafts.js";
import { enhance, position } from "./editor.text.js";

const form = document.getElementById("editor");
const part = (name) => document.getElementById(`ed-${name}`);
const control = (name) => form.elements.namedItem(name);
const address = form.getAttribute("action");
const draftKey = form.dataset.draft + control("parent").value;
const TEXTS = ["origin", "upload", "note", "path", "text"];
const FLAGS = ["executable", "deleted"];
// A restored draft vouches only for the selection and the revisions that its author saw.
const KEPT = ["reason", "selection", "seen"];
const panes = [];
let active;
let view = "write";
let protectedFromLoss = true;
let finished = false;

class Pane {
  // `stored` says that the element shows the file as the parent revision has it.
  constructor(element, stored) {
    this.element = element;
    this.key = element.dataset.key;
    this.area = this.input("text");
    this.before = stored ? this.values() : null;
    const origin = this.input("origin").value;
    this.button = [...part("files").querySelectorAll("button")].find((button) => origin && button.value === origin);
    this.button ??= part("files").appendChild(document.createElement("li")).appendChild(document.createElement("button"));
    if (this.area) enhance(this.area);
    panes.push(this);
  }

  input(name) {
    return this.element.querySelector(`[name$="-${name}"]`);
  }

  values() {
    const texts = TEXTS.map((name) => [name, this.input(name)?.value ?? null]);
    return Object.fromEntries([["key", this.key], ...texts, ...FLAGS.map((name) => [name, this.input(name).checked])]);
  }

  get state() {
    const now = this.values();
    if (now.deleted) return "deleted";
    if (!now.origin) return "new";
    if (now.path !== decodeURIComponent(now.origin).replace(/[\r\n]/g, "")) return "renamed";
    return this.before && Object.keys(now).every((name) => now[name] === this.before[name]) ? "" : "edited";
  }
}

function addPane(values, stored = false) {
  const replaced = panes.findIndex((pane) => values.origin && pane.input("origin").value === values.origin);
  if (replaced >= 0) panes.splice(replaced, 1)[0].element.remove();
  const element = part("blank").content.firstElementChild.cloneNode(true);
  element.dataset.key = values.key;
  for (const input of element.querySelectorAll("[name]")) {
    const name = input.name.replace("KEY-", "");
    input.name = `${values.key}-${name}`;
    input[FLAGS.includes(name) ? "checked" : "value"] = values[name] ?? "";
  }
  element.querySelector("textarea").setSelectionRange(0, 0);
  if (values.text === null) element.querySelector(".ed-code").remove();
  element.querySelector(".empty").hidden = values.text !== null;
  element.querySelector(".empty p").textContent = values.note;
  part("panes").append(element);
  return new Pane(element, stored);
}

const changed = () => panes.filter((pane) => pane.state);

function paint() {
  for (const pane of panes) {
    const { button, state } = pane;
    button.textContent = pane.input("path").value || "(no path)";
    button.ariaCurrent = pane === active ? "true" : null;
    if (state) button.dataset.state = state;
    else delete button.dataset.state;
    pane.element.hidden = pane !== active;
    pane.area?.setAttribute("aria-label", `Content of ${button.textContent}`);
  }
  for (const button of form.querySelectorAll(".ed-views button")) button.ariaCurrent = button.value === view ? "true" : null;
  part("count").hidden = !(part("count").textContent = changed().length || "");
  part("panes").hidden = view !== "write";
  part("preview").hidden = view === "write";
}

function keep() {
  if (finished) return;
  const draft = { panes: changed().map((pane) => pane.values()), active: active.key };
  for (const name of KEPT) draft[name] = control(name).value;
  const worthKeeping = draft.panes.length || draft.reason;
  protectedFromLoss = !worthKeeping || storeDraft(draftKey, draft);
  if (!worthKeeping) dropDraft(draftKey);
  // Uploads are what fills the storage, and they still exist on the person's disk.
  if (!protectedFromLoss) storeDraft(draftKey, { ...draft, panes: draft.panes.filter((pane) => !pane.upload || pane.text !== null) });
  const kept = protectedFromLoss ? "Your draft is kept in this browser." : "This browser cannot keep the whole draft: save before you leave.";
  part("kept").textContent = worthKeeping ? kept : "";
}

function restore() {
  const draft = "posted" in form.dataset ? null : loadDraft(draftKey);
  if (draft) {
    const restored = draft.panes.map((values) => addPane(values));
    active = restored.find((pane) => pane.key === draft.active) ?? restored[0] ?? active;
    for (const name of KEPT) control(name).value = draft[name];
    part("restored").hidden = false;
    keep();
    check();
  }
  for (const key of draftKeys(form.dataset.draft).filter((key) => key !== draftKey)) {
    const version = key.slice(form.dataset.draft.length);
    part("other").lastElementChild.append(link(`v${version}`, `?from=${version}`), " ");
    part("other").hidden = false;
  }
}

const link = (textContent, href, target = "") => Object.assign(document.createElement("a"), { textContent, href, target });

class Failure extends Error {}

// Posts the chosen panes and `extra` fields. Throws a Failure that says what to do.
async function send(step, chosen, extra = [], retry = true) {
  const body = new FormData();
  const fields = [["step", step], ["parent", control("parent").value], ["active", active.key], ...extra];
  for (const pane of chosen) {
    const { key, note, ...values } = pane.values();
    if (values.deleted) [values.text, values.upload] = [null, ""];
    if (values.deleted && !values.origin) continue;
    for (const [name, value] of Object.entries(values)) {
      if (value || (value === "" && ["path", "text"].includes(name))) fields.push([`${key}-${name}`, value]);
    }
  }
  const size = fields.reduce((sum, [, value]) => sum + (value.length ?? 0), 0);
  if (size > form.dataset.maxRequest || fields.length >= form.dataset.maxFields) {
    throw new Failure("This is too much for one save. Delete some of the new files, save, and add them in the next revision.");
  }
  for (const [name, value] of fields) body.append(name, value);
  // Signing in again, in any tab, changes the token.
  const token = /(?:^|; )csrftoken=([^;]*)/.exec(document.cookie)?.[1] ?? control("csrfmiddlewaretoken").value;
  let response, text;
  try {
    response = await fetch(address, { method: "POST", body, redirect: "manual", headers: { Accept: "application/json", "X-CSRFToken": token } });
    text = await response.text();
  } catch {
    throw new Failure("The server cannot be reached. Your text is still here: try again.");
  }
  if (response.headers.get("Content-Type") === "application/json") {
    const answer = JSON.parse(text);
    if (response.ok) return answer;
    throw new Failure(answer.error);
  }
  if (response.status === 401 || response.type === "opaqueredirect") throw new Failure("Your sign-in has expired. Your text is still here.", { cause: "sign-in" });
  if (response.status === 403 && retry) return send(step, chosen, extra, false);
  const told = new DOMParser().parseFromString(text, "text/html").getElementById("error-message")?.textContent;
  throw new Failure(`${told ?? `The server answered ${response.status}.`} Your text is still here.`);
}

async function reporting(work) {
  part("error").hidden = true;
  try {
    await work();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    part("error").replaceChildren(error.message);
    if (error.cause) part("error").append(" ", link("Sign in in a new tab", form.dataset.login, "_blank"), ", then try again.");
    part("error").hidden = false;
    part("error").scrollIntoView({ block: "nearest" });
  }
}

// An answer that a later request has overtaken is dropped.
function newestOnly(target) {
  let newest;
  return async (request) => {
    newest = request;
    const { html } = await request;
    if (request === newest) target.innerHTML = html;
  };
}
const showReport = newestOnly(part("report"));
const showPreview = newestOnly(part("preview"));

function check() {
  const mains = panes.filter((pane) => /^skill\.md$/i.test(pane.input("path").value.trim()));
  showReport(send("check", mains)).catch(() => part("report").replaceChildren("The frontmatter cannot be checked just now."));
}

async function show(pane, wanted) {
  [active, view] = [pane, wanted];
  part("preview").replaceChildren();
  paint();
  part("position").textContent = "";
  if (view === "write") active.area?.focus({ preventScroll: true });
  else await showPreview(send(view, view === "preview" ? [active] : changed()));
}

const paneOf = (button) => panes.find((pane) => pane.button === button);

async function openFile(button) {
  if (!paneOf(button)) {
    const answer = await send("files", [], [["open", button.value]]);
    if (!paneOf(button)) addPane(answer.panes[0], true);
  }
  await show(paneOf(button), view === "preview" ? view : "write");
}

async function addFile() {
  const path = control("new_path").value.trim();
  if (!path) return control("new_path").focus();
  control("new_path").value = "";
  const listed = [...part("files").querySelectorAll("button")].find((button) => button.textContent === path);
  if (listed) return openFile(listed);
  const key = `k${Math.random().toString(36).slice(2)}`;
  await show(addPane({ key, path, text: "" }), "write");
  keep();
}

async function upload(files) {
  for (const file of files) {
    const [values] = (await send("files", [], [["folder", control("folder").value], ["uploads", file]])).panes;
    const typed = changed().find((pane) => values.origin && pane.input("origin").value === values.origin);
    if (typed?.state === "renamed") values.origin = "";
    else if (typed && !confirm(`Replace your unsaved changes to ${values.path} with the upload?`)) continue;
    await show(addPane(values), "write");
    keep();
  }
  check();
}

async function save() {
  const button = form.querySelector('[value="save"]');
  if (button.disabled) return;
  keep();
  // Text typed while the answer is on its way would be in neither the revision nor the draft.
  const inputs = [...form.querySelectorAll("textarea, input")];
  const freeze = (frozen) => inputs.forEach((input) => (input.readOnly = button.disabled = frozen));
  freeze(true);
  try {
    const { url } = await send("save", changed(), KEPT.map((name) => [name, control(name).value]));
    leave(() => location.assign(url));
  } catch (error) {
    freeze(false);
    if (changed().length && !control("reason").value.trim()) control("reason").focus();
    throw error;
  }
}

function leave(go) {
  finished = true;
  dropDraft(draftKey);
  go();
}

function later(work, delay) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(work, delay);
  };
}
const keepSoon = later(keep, 300);
const checkSoon = later(check, 350);

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const button = event.submitter;
  if (button.closest("#ed-files")) reporting(() => openFile(button));
  else reporting({ save, add: addFile }[button.value] ?? (() => show(active, button.value)));
});
form.addEventListener("input", ({ target }) => {
  if (target.id === "ed-filter") {
    for (const item of part("files").children) item.hidden = !item.textContent.toLowerCase().includes(target.value.toLowerCase());
    return;
  }
  if (target !== active.area || active.state !== (active.button.dataset.state ?? "")) paint();
  keepSoon();
  if (target.closest(".ed-pane") && (target !== active.area || /^skill\.md$/i.test(active.input("path").value))) checkSoon();
});
document.addEventListener("keydown", (event) => {
  const onEnter = event.key === "Enter" && !event.isComposing && { "ed-reason": save, "ed-new": addFile }[event.target.id];
  const work = (event.ctrlKey || event.metaKey) && !event.altKey && event.key === "s" ? save : onEnter;
  if (!work) return;
  event.preventDefault();
  reporting(work);
});
for (const name of ["keyup", "pointerup"]) {
  form.addEventListener(name, ({ target }) => target === active.area && (part("position").textContent = position(target)));
}
part("choose").addEventListener("click", () => control("uploads").click());
control("uploads").addEventListener("change", ({ target }) => {
  const files = [...target.files];
  target.value = "";
  reporting(() => upload(files));
});
form.addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
form.addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  reporting(() => upload([...event.dataTransfer.files]));
});
part("restored").querySelector("button").addEventListener("click", () => {
  if (confirm("Discard your unsaved changes?")) leave(() => location.reload());
});
addEventListener("beforeunload", (event) => {
  keep();
  if (!protectedFromLoss && !finished) event.preventDefault();
});
document.addEventListener("visibilitychange", keep);
addEventListener("pageshow", (event) => event.persisted && finished && location.reload());

form.classList.add("is-scripted");
for (const element of form.querySelectorAll(".ed-pane")) new Pane(element, !("posted" in form.dataset));
active = panes.find((pane) => pane.key === control("active").value) ?? panes[0] ?? addPane({ key: "k", path: "", text: "" });
// A reload then opens the same revision, whatever has gone live since.
history.replaceState(null, "", address);
restore();
paint();
