// Keys, clicks, and keeping the page current.

/** @type {Record<string, () => unknown>} */
const keys = {
  j: () => act(() => move(1)),
  k: () => act(() => move(-1)),
  a: () => decide("accept"),
  o: () => decide("comment"),
  r: () => decide("reject"),
  s: () => decide("snooze"),
  u: () => decide("undo"),
  x: () => state.view && select(state.view, !state.selected.has(state.view.issue)),
  e: () => document.getElementById("opening")?.focus(),
  p: () => byId("preview").click(),
  "/": () => { search.focus(); search.select(); },
  "?": () => ask("help-dialog"),
  Escape: () => { state.selected.clear(); drawSelection(); },
};

/** @param {KeyboardEvent} event */
function onKey(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || document.querySelector("dialog[open]")) return;
  if (target.matches("textarea, select, input:not([type=checkbox])")) {
    if (event.key === "Escape" || (target === search && event.key === "Enter")) target.blur();
  } else if (Object.hasOwn(keys, event.key) && (!event.repeat || "jk".includes(event.key))) {
    event.preventDefault();
    keys[event.key]();
  }
}

/** Why each of the reads that repeat last failed. @type {Map<() => Promise<unknown>, string>} */
const failures = new Map();

/**
 * Repeats a read while the page is in view, and shows why it fails.
 * @param {() => Promise<unknown>} read
 */
async function poll(read) {
  const notice = byId("offline");
  if (!document.hidden && !busy) {
    await read().then(() => failures.delete(read), (error) => failures.set(read, error.message));
    notice.textContent = [...new Set(failures.values())].join(" ");
    notice.hidden = failures.size === 0;
  }
  setTimeout(poll, 2000, read);
}

async function followQueue() {
  const view = state.view;
  await loadQueue();
  // Drawn anew, a field would lose the focus, and the rest of a sentence would be taken for keys.
  const typing = document.activeElement?.matches("#issue :is(textarea, input)");
  if (view && view === state.view && !typing && state.queue?.stamp !== view.stamp) await loadIssue();
}

/** Shows what the address asks for. */
const follow = () => act(async () => {
  readPlace();
  state.view = null;
  await loadQueue();
  await openIssue(state.open || (wide.matches ? rowNumbers()[0] ?? 0 : 0));
});

byId("filters").addEventListener("input", () => changeFilters().catch((error) => toast(error.message)));
byId("filters").addEventListener("change", (event) => { if (event.target !== search) /** @type {HTMLElement} */ (event.target).blur(); });
byId("filters").addEventListener("submit", (event) => event.preventDefault());
repo.addEventListener("change", () => {
  history.replaceState(null, "", `#${new URLSearchParams({ repo: repo.value })}`);
  location.reload();
});
byId("select-all").addEventListener("change", () => {
  const on = control("select-all").checked;
  for (const row of state.queue?.rows ?? []) select(row, on);
});
byId("previous").addEventListener("click", () => act(() => turnPage(-1)));
byId("next").addEventListener("click", () => act(() => turnPage(1)));
byId("preview").addEventListener("click", () => previewPublish([], false));
byId("help").addEventListener("click", keys["?"]);
document.addEventListener("click", (event) => {
  const clicked = /** @type {HTMLElement} */ (event.target);
  if (clicked.dataset.do === "cancel") clicked.closest("dialog")?.close();
  else if (clicked.dataset.do) decide(clicked.dataset.do);
});
document.addEventListener("keydown", onKey);
addEventListener("hashchange", follow);
offerThemes();
if (repo.querySelector("option")) {
  follow().then(() => [followQueue, loadActivity].forEach(poll));
} else {
  repo.hidden = true;
  byId("rows").append(make("li", "empty", "No issue has a verdict yet. Run skeptic backlog in a clone, or skeptic demo, and reload this page."));
}
