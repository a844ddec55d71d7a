// Unsaved work, kept in the browser. A tab's own copy comes first, so two tabs do not take each other's draft;
// the shared copy outlives a closed tab. Storage may be blocked or full, so every use of it may throw.

const STORES = ["sessionStorage", "localStorage"];

function attempt(use) {
  try {
    return use();
  } catch {
    return null;
  }
}

export const loadDraft = (key) => attempt(() => JSON.parse(sessionStorage.getItem(key) ?? localStorage.getItem(key)));

export const draftKeys = (prefix) => attempt(() => Object.keys(localStorage).filter((key) => key.startsWith(prefix))) ?? [];

// False if either copy could not be written.
export function storeDraft(key, draft) {
  const text = JSON.stringify(draft);
  return STORES.map((name) => attempt(() => window[name].setItem(key, text) ?? true)).every(Boolean);
}

// Leaves a shared copy that another tab has written since.
export function dropDraft(key) {
  attempt(() => {
    if (localStorage.getItem(key) === sessionStorage.getItem(key)) localStorage.removeItem(key);
    sessionStorage.removeItem(key);
  });
}
