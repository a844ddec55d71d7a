// Makes a textarea behave like a small code editor: line numbers, Tab to indent, and Enter that keeps the indent.

const MAX_NUMBERED_LINES = 20_000;

export function enhance(area) {
  const copy = area.previousElementSibling;
  let shown = [];
  let leaving = false;
  const follow = () => (copy.scrollTop = area.scrollTop);

  // Only the lines between the unchanged start and end are replaced, so typing in a long file stays quick.
  function number() {
    let lines = area.value.split("\n");
    if (lines.length > MAX_NUMBERED_LINES) lines = [];
    const most = Math.min(lines.length, shown.length);
    let start = 0;
    let end = 0;
    while (start < most && lines[start] === shown[start]) start++;
    while (start + end < most && lines.at(-1 - end) === shown.at(-1 - end)) end++;
    // Reusing a row spares the browser from counting all the later ones again.
    for (; start + end < most; start++) copy.children[start].textContent = lines[start];
    const old = Array.prototype.slice.call(copy.children, start, shown.length - end);
    const rows = document.createDocumentFragment();
    for (const line of lines.slice(start, lines.length - end)) rows.appendChild(document.createElement("div")).textContent = line;
    copy.insertBefore(rows, copy.children[start] ?? null);
    old.forEach((row) => row.remove());
    shown = lines;
    follow();
  }

  area.addEventListener("input", number);
  area.addEventListener("scroll", follow);
  area.addEventListener("blur", () => (leaving = false));
  area.addEventListener("keydown", (event) => {
    if (event.isComposing || event.keyCode === 229 || event.ctrlKey || event.metaKey || event.altKey || event.key === "Shift") return;
    if (event.key === "Tab" && !leaving) {
      event.preventDefault();
      indent(area, event.shiftKey);
    } else if (event.key === "Enter") {
      const [margin] = /^[ \t]*/.exec(area.value.slice(lineStart(area), area.selectionStart));
      if (margin) {
        event.preventDefault();
        type(`\n${margin}`);
      }
    }
    leaving = event.key === "Escape";
  });
  number();
}

export function position(area) {
  const lines = area.value.slice(0, area.selectionStart).split("\n");
  return `Line ${lines.length}, column ${lines.at(-1).length + 1}`;
}

const lineStart = (area) => area.value.slice(0, area.selectionStart).lastIndexOf("\n") + 1;

// The one way to change a textarea that its undo history follows.
const type = (text) => document.execCommand(text ? "insertText" : "delete", false, text);

function indent(area, outwards) {
  const unit = /^\t/m.test(area.value) ? "\t" : "  ";
  const { selectionStart, selectionEnd } = area;
  if (!outwards && selectionStart === selectionEnd) return type(unit);
  const start = lineStart(area);
  const before = area.value.slice(start, selectionEnd);
  const after = outwards ? before.replace(/^(\t| {1,2})/gm, "") : before.replace(/^(?=.)/gm, unit);
  if (after === before) return;
  area.setSelectionRange(start, selectionEnd);
  type(after);
  if (selectionStart !== selectionEnd) area.setSelectionRange(start, start + after.length);
}
