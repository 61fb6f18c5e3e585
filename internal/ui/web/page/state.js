// The review page's state, its address, and its calls to the server. The page's scripts are
// joined into one module, after the report's parts.js, in the order that web.go gives.

/**
 * These mirror the types of package web.
 * @typedef {Row & {run: string, shown: string, reactions?: number}} QueueRow
 * @typedef {{rows: QueueRow[], page: number, pages: number, from: number, matching: number, all: number,
 *   counts: Record<string, number>, repo_url: string, stamp: string}} QueuePage
 * @typedef {{path: string, commit: string, url?: string, first: number, from: number, to: number, lines: string[]}} Excerpt
 * @typedef {{opening: string, edited?: string, ending: string, keep_open?: boolean, closes?: boolean, error?: string}} CommentView
 * @typedef {{digest: string, revisable?: boolean, hook?: boolean}} PlanView
 * @typedef {QueueRow & {stamp: string, thread: {author: string, at: string, text: string}[], left_out?: number, excerpts?: Excerpt[],
 *   fix?: {commit: string, lead?: boolean, lines: string[], cut?: boolean}, no_code?: string, comment?: CommentView, plan?: PlanView,
 *   decision?: string, written?: boolean}} IssueView
 * @typedef {{issue: number, shown: string}} Seen
 */

/** @type {{revisions: number, maxRevisions: number}} */
const settings = JSON.parse(byId("data").textContent ?? "");
const filters = ["repo", "q", "action", "outcome"].map(control);
const [repo, search, action, outcome] = filters;

const state = {
  page: 1,
  /** The number of the issue that is open, or 0. View is that issue once it is drawn. */
  open: 0,
  view: /** @type {IssueView | null} */ (null),
  queue: /** @type {QueuePage | null} */ (null),
  /** What was shown of each selected issue. */
  selected: /** @type {Map<number, string>} */ (new Map()),
  runsURL: "",
};

/** Puts the page's place in the address, so that it survives a reload. */
function keepPlace(push = false) {
  const query = new URLSearchParams(filters.filter((filter) => filter.value).map((filter) => [filter.id, filter.value]));
  if (state.page > 1) query.set("page", String(state.page));
  if (state.open) query.set("issue", String(state.open));
  history[push ? "pushState" : "replaceState"](null, "", `#${query}`);
  document.body.classList.toggle("reading", state.open > 0);
}

function readPlace() {
  const query = new URLSearchParams(location.hash.slice(1));
  for (const filter of filters) filter.value = query.get(filter.id) ?? "";
  repo.value ||= repo.querySelector("option")?.value ?? "";
  state.page = Number(query.get("page")) || 1;
  state.open = Number(query.get("issue")) || 0;
  keepPlace();
}

/**
 * Asks the server about the chosen repository. With a body, that is an action.
 * @param {string} name
 * @param {string[][]} query
 * @param {object} [body]
 */
async function call(name, query, body) {
  const response = await fetch(`api/${name}?${new URLSearchParams([["repo", repo.value], ...query])}`,
    body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) },
  ).catch(() => { throw new Error("skeptic serve does not answer. Start it again, and open the address that it prints."); });
  if (!response.ok) throw new Error((await response.text()).trim());
  return response.json();
}

let toastTimer = 0;

/** @param {(Node | string)[]} children */
function toast(...children) {
  const element = byId("toast");
  element.replaceChildren(...children);
  element.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => { element.hidden = true; }, 8000);
}

let busy = false;

/**
 * Does one thing at a time, so that a key that is pressed twice decides nothing unseen.
 * @param {() => Promise<unknown>} work
 */
async function act(work) {
  if (busy) return;
  busy = true;
  document.body.ariaBusy = "true";
  await work().catch((error) => toast(make("span", "bad", error.message)));
  busy = false;
  document.body.ariaBusy = null;
}

/**
 * @param {string} label
 * @param {() => unknown} onClick
 * @param {string} [key] the key that does the same
 */
function button(label, onClick, key = "", className = "") {
  const element = make("button", className, label, key && make("kbd", "", key));
  element.type = "button";
  // The second click of a double click would land on the next issue's button.
  element.addEventListener("click", (event) => event.detail > 1 || onClick());
  return element;
}

/**
 * Shows a dialog, and resolves to whether its form was sent.
 * @param {string} id
 * @returns {Promise<boolean>}
 */
function ask(id) {
  const dialog = /** @type {HTMLDialogElement} */ (byId(id));
  let sent = false;
  dialog.onsubmit = () => { sent = true; };
  byId("toast").hidden = true;
  dialog.showModal();
  return new Promise((resolve) => { dialog.onclose = () => resolve(sent); });
}

/**
 * @param {string} text
 * @param {string} address
 */
const outLink = (text, address) => Object.assign(make("a", "", text), { href: address, target: "_blank", rel: "noreferrer" });

/** @param {string} run */
const runLink = (run) => (state.runsURL && run ? outLink("Temporal UI", state.runsURL + encodeURIComponent(run)) : "");

/**
 * @param {number} n
 * @param {string} noun
 */
const amount = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** Whether the queue and the issue are side by side. */
const wide = matchMedia("(min-width: 56.01rem)");

