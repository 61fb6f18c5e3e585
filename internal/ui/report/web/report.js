// @ts-check
// Draws the table of issues, a page at a time. It follows parts.js.

const pageSize = 50;

/** @type {{repo: string, columns: string[], rows: Row[]}} */
const data = JSON.parse(byId("data").textContent ?? "");
Object.assign(links, { repo: data.repo, columns: data.columns });
const filters = ["q", "outcome", "action", "tag"].map(control);
const [search, outcome, action, tag] = filters;
const headings = new Map([...action.querySelectorAll("option")].map((option) => [option.value, option.text]));
const sorters = [...byId("table").querySelectorAll("button")];
const view = { sort: "rank", descending: false, page: 0, rows: data.rows, open: /** @type {Set<number>} */ (new Set()) };

/** @param {Outline} detail */
function drawDetail({ before, claims, after, plan, approve }) {
  const cell = make("td", "", drawFields(before), claims ? drawClaims(claims) : "", drawFields(after));
  cell.colSpan = sorters.length;
  if (plan && approve) {
    cell.append(make("h3", "", "The plan that waits"), make("pre", "", plan), make("pre", "command", approve));
  }
  return make("tr", "detail", cell);
}

/** @param {Row} row */
function drawRow(row) {
  const title = make("button", "title", make("bdi", "", row.title));
  const change = row.was ? `was ${row.was}` : row.tags.includes("new") ? "new" : "";
  const labels = (row.labels ?? []).map((label) => make("bdi", "label", label));
  const line = make("tr", "row",
    make("td", "number", drawMark({ t: `#${row.issue}`, p: row.issue > 0 ? `/issues/${row.issue}` : "" })),
    make("td", "", title, make("p", "next", ...labels, ...row.next.map(drawMark))),
    make("td", "", drawOutcome(row.outcome), make("p", "next", [row.grounds, change].filter(Boolean).join(", "))),
    make("td", "", headings.get(row.action) ?? ""),
    make("td", "number", row.opened ?? ""));
  title.ariaExpanded = String(view.open.has(row.issue));
  title.addEventListener("click", () => {
    if (view.open.delete(row.issue)) {
      line.nextElementSibling?.remove();
    } else {
      view.open.add(row.issue);
      line.after(drawDetail(row.detail));
    }
    title.ariaExpanded = String(view.open.has(row.issue));
    keepPlace();
  });
  return view.open.has(row.issue) ? [line, drawDetail(row.detail)] : [line];
}

const titles = () => /** @type {HTMLElement[]} */ ([...byId("rows").querySelectorAll(".title")]);

/** @param {number} page */
function showPage(page) {
  const start = page * pageSize;
  const rows = view.rows.slice(start, start + pageSize);
  const [from, to, matching, all] = [start + 1, start + rows.length, view.rows.length, data.rows.length].map((n) => n.toLocaleString("en"));
  view.page = page;
  byId("rows").replaceChildren(...rows.flatMap(drawRow));
  byId("shown").textContent = rows.length === 0 ? "No issue matches."
    : `${from}–${to} of ${matching}` + (matching === all ? "" : `, filtered from ${all}`);
  control("previous").disabled = page === 0;
  control("next").disabled = start + pageSize >= view.rows.length;
}

/** @type {Map<Row, string>} */
const texts = new Map();

/**
 * Returns all that a row shows when open, but for the titles of other issues and of commits.
 * @param {Row} row
 */
function textOf(row) {
  let text = texts.get(row);
  if (text === undefined) {
    const { before = [], claims = [], after = [] } = row.detail;
    const parts = [`#${row.issue}`, row.title, row.outcome, row.grounds, ...(row.labels ?? [])];
    const fields = [...before, ...after].filter((field) => !["Similar", "May have fixed it", "May have broken it"].includes(field.l));
    for (const items of [[row.next], ...fields.map((field) => field.i), ...claims.flat()]) {
      for (const marks of items) for (const mark of marks) parts.push(mark.t);
    }
    texts.set(row, (text = fold(parts.join(" ")).replace(/\s+/g, " ")));
  }
  return text;
}

/** Keeps the rows that pass every filter, have every word, and have one of the numbers given. */
function selected() {
  const { numbers, words } = parseSearch(search.value);
  return data.rows.filter((row) =>
    (!outcome.value || row.outcome === outcome.value || row.request === outcome.value) &&
    (!action.value || row.action === action.value) &&
    (!tag.value || row.tags.includes(tag.value)) &&
    (numbers.length === 0 || numbers.includes(row.issue)) &&
    words.every((word) => textOf(row).includes(word)));
}

const collate = new Intl.Collator("en", { numeric: true }).compare;

/**
 * The rows come with the most pressing first, and ties keep that order.
 * @type {Map<string, (a: Row, b: Row) => number>}
 */
const orders = new Map([
  ["issue", (a, b) => a.issue - b.issue],
  ["title", (a, b) => collate(a.title, b.title)],
  ["outcome", (a, b) => collate(a.outcome, b.outcome)],
  ["opened", (a, b) => collate(a.opened ?? "", b.opened ?? "")],
]);

function show(page = 0) {
  const order = orders.get(view.sort);
  view.rows = selected();
  if (order) view.rows.sort(view.descending ? (a, b) => order(b, a) : order);
  else if (view.descending) view.rows.reverse();
  for (const sorter of sorters) {
    const header = /** @type {HTMLElement} */ (sorter.parentElement);
    header.ariaSort = sorter.dataset.sort !== view.sort ? null : view.descending ? "descending" : "ascending";
  }
  showPage(Math.max(0, Math.min(page, Math.ceil(view.rows.length / pageSize) - 1)));
}

/** Shows what the controls ask for. */
function change() {
  view.open.clear();
  show();
  keepPlace();
}

/** Puts what is shown in the address, so that it survives a reload. */
function keepPlace() {
  const query = new URLSearchParams(filters.filter((filter) => filter.value).map((filter) => [filter.id, filter.value]));
  if (view.sort !== "rank") query.set("sort", view.sort);
  if (view.descending) query.set("order", "desc");
  if (view.page > 0) query.set("page", String(view.page + 1));
  if (view.open.size > 0) query.set("open", [...view.open].join(" "));
  history.replaceState(null, "", query.size ? `#issues?${query}` : "#issues");
}

/** Shows what the address asks for. The links of the overview work through it. */
function follow() {
  const [place, parameters] = location.hash.split("?");
  const query = new URLSearchParams(parameters);
  for (const filter of filters) filter.value = query.get(filter.id) ?? "";
  view.sort = query.get("sort") ?? "rank";
  view.descending = query.get("order") === "desc";
  view.open = new Set((query.get("open") ?? "").split(" ").filter(Boolean).map(Number));
  show((parseInt(query.get("page") ?? "") || 1) - 1);
  if (place !== "#issues") return;
  if (view.rows.length === 1 && view.open.size === 0) titles()[0].click();
  enterTable();
  titles().findLast((title) => title.ariaExpanded === "true")?.focus();
}

function enterTable() {
  byId("issues").scrollIntoView();
  (titles()[0] ?? search).focus({ preventScroll: true });
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const all = titles();
  const at = all.indexOf(target);
  if (event.key === "/" && target !== search) {
    search.focus();
    search.select();
  } else if (target === search && (event.key === "Enter" || event.key === "ArrowDown")) {
    all[0]?.focus();
  } else if (at >= 0 && event.key === "ArrowDown") {
    if (at + 1 < all.length) all[at + 1].focus();
    else byId("next").click();
  } else if (at >= 0 && event.key === "ArrowUp") {
    if (at === 0) byId("previous").click();
    if (target.isConnected) (all[at - 1] ?? search).focus();
    else titles().at(-1)?.focus();
  } else {
    return;
  }
  event.preventDefault();
}

for (const sorter of sorters) {
  sorter.addEventListener("click", () => {
    view.descending = sorter.dataset.sort === view.sort && !view.descending;
    view.sort = sorter.dataset.sort ?? "rank";
    change();
  });
}
for (const [id, step] of /** @type {const} */ ([["previous", -1], ["next", 1]])) {
  byId(id).addEventListener("click", () => {
    view.open.clear();
    showPage(view.page + step);
    keepPlace();
    enterTable();
  });
}
byId("filters").addEventListener("input", change);
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("clear").addEventListener("click", () => {
  for (const filter of filters) filter.value = "";
  change();
});
document.addEventListener("keydown", onKey);
document.addEventListener("click", (event) => {
  // A link to the present address causes no hashchange.
  if (/** @type {Element} */ (event.target).closest("a")?.href === location.href) follow();
});
addEventListener("hashchange", follow);
offerThemes();
follow();
