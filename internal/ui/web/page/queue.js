// The queue: its filters, its pages and the selection.

const actionOptions = [...action.querySelectorAll("option")];
const headings = new Map(actionOptions.map((option) => [option.value, option.text]));
let queueCalls = 0;

/** Reads the queue, and draws it if it has changed. Of two calls under way, the later counts. */
async function loadQueue() {
  const turn = ++queueCalls;
  const { numbers, words } = parseSearch(search.value);
  /** @type {QueuePage} */
  const page = await call("queue", [
    ["action", action.value], ["outcome", outcome.value], ["page", String(state.page)], ["issue", String(state.open)],
    ...words.map((word) => ["word", word]), ...numbers.map((number) => ["number", String(number)]),
  ]);
  if (turn !== queueCalls) return;
  const same = JSON.stringify({ ...page, stamp: "" }) === JSON.stringify({ ...state.queue, stamp: "" });
  state.queue = page;
  state.page = page.page;
  links.repo = page.repo_url;
  if (!same) drawQueue(page);
}

/** @param {QueuePage} page */
function drawQueue(page) {
  const rows = page.rows.flatMap((row, i) =>
    row.action === page.rows[i - 1]?.action ? [drawRow(row)] : [make("li", "group", headings.get(row.action) ?? ""), drawRow(row)]);
  const none = page.all === 0 ? "No issue has a verdict yet. Run skeptic backlog in the repository's clone."
    : search.value || outcome.value || action.value ? "No issue matches." : "Every verdict has a decision.";
  byId("rows").replaceChildren(...(rows.length > 0 ? rows : [make("li", "empty", none)]));
  for (const option of actionOptions.slice(2)) {
    const count = page.counts[option.value] ?? 0;
    option.text = `${headings.get(option.value)} (${count.toLocaleString("en")})`;
    option.hidden = count === 0;
  }
  control("previous").disabled = page.page === 1;
  control("next").disabled = page.page === page.pages;
  const accepted = page.counts.publish ?? 0;
  byId("preview").textContent = accepted > 0 ? `Publish (${accepted.toLocaleString("en")})` : "Publish";
  control("preview").disabled = accepted === 0;
  drawSelection();
}

/** @param {QueueRow} row */
function drawRow(row) {
  const box = Object.assign(make("input", ""), { type: "checkbox", ariaLabel: `Select #${row.issue}` });
  box.addEventListener("change", () => select(row, box.checked));
  const opener = button("", () => openIssue(row.issue, true), "", "opener");
  opener.append(make("bdi", "title", row.title), make("span", "meta",
    make("span", "number", `#${row.issue}`), drawOutcome(row.outcome), row.reactions ? make("span", "number", amount(row.reactions, "reaction")) : "",
    make("bdi", "faint", row.grounds ?? "")));
  const item = make("li", "row", box, opener);
  item.dataset.issue = String(row.issue);
  return item;
}

/**
 * @param {Seen} row
 * @param {boolean} on
 */
function select(row, on) {
  if (on) state.selected.set(row.issue, row.shown);
  else state.selected.delete(row.issue);
  drawSelection();
}

/** Marks the open issue and the selected ones. */
function drawSelection() {
  const { queue: page, selected } = state;
  if (!page) return;
  for (const item of /** @type {NodeListOf<HTMLElement>} */ (byId("rows").querySelectorAll(".row"))) {
    const number = Number(item.dataset.issue);
    item.ariaCurrent = number === state.open ? "true" : null;
    /** @type {HTMLInputElement} */ (item.firstChild).checked = selected.has(number);
  }
  const [from, to, matching] = [page.from, page.from + page.rows.length - 1, page.matching].map((n) => n.toLocaleString("en"));
  byId("shown").textContent = selected.size > 0 ? `${selected.size} selected` : page.pages > 1 ? `${from}–${to} of ${matching}` : amount(page.matching, "issue");
  control("select-all").checked = page.rows.length > 0 && page.rows.every((row) => selected.has(row.issue));
  byId("many").hidden = selected.size === 0;
  byId("pager").hidden = page.pages === 1;
  document.body.classList.toggle("selecting", selected.size > 0);
}

const rowNumbers = () => state.queue?.rows.map((row) => row.issue) ?? [];

/**
 * Opens the next or the previous issue, on another page if need be.
 * @param {1 | -1} step
 */
async function move(step) {
  const at = rowNumbers().indexOf(state.open);
  let next = rowNumbers()[at < 0 ? 0 : at + step];
  if (!next && await turnPage(step)) next = rowNumbers().at(step > 0 ? 0 : -1) ?? 0;
  if (next) await openIssue(next);
}

/** @param {1 | -1} step */
async function turnPage(step) {
  if (control(step > 0 ? "next" : "previous").disabled) return false;
  state.page += step;
  await loadQueue();
  byId("rows").scrollTop = 0;
  keepPlace();
  return true;
}

async function changeFilters() {
  state.page = 1;
  state.selected.clear();
  keepPlace();
  await loadQueue();
  drawSelection();
}

