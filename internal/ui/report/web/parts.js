// @ts-check
// What skeptic's pages share. Data only ever becomes text nodes, and a page's policy
// refuses any attempt to parse a string as markup.

/**
 * These mirror outline.go and html.go.
 * @typedef {{t: string, c?: string, p?: string}} Mark
 * @typedef {{l: string, i: Mark[][]}} Field
 * @typedef {{before?: Field[], claims?: Mark[][][][], after?: Field[], plan?: string, approve?: string}} Outline
 * @typedef {{issue: number, title: string, labels?: string[], opened?: string, outcome: string, request?: string, grounds?: string,
 *   action: string, next: Mark[], tags: string[], was?: string, detail: Outline}} Row
 */

/** The page sets the repository's address and the headings of the claim table. */
const links = { repo: "", columns: /** @type {string[]} */ ([]) };

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
const control = (id) => /** @type {HTMLInputElement} */ (byId(id));

/**
 * @template {keyof HTMLElementTagNameMap} Name
 * @param {Name} name
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function make(name, className, ...children) {
  const element = document.createElement(name);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** @param {Mark} mark */
function drawMark({ t: text, c: className = "", p: path }) {
  if (!path || !links.repo) return make("bdi", className, text);
  return Object.assign(make("a", className, make("bdi", "", text)), { href: links.repo + path });
}

/** @param {Mark[][]} items */
const drawItems = (items) => items.map((marks) => make("div", "", ...marks.map(drawMark)));

/** @param {Field[]} fields */
const drawFields = (fields = []) =>
  make("dl", "", ...fields.flatMap((field) => [make("dt", "", field.l), make("dd", "", ...drawItems(field.i))]));

/** @param {Mark[][][][]} claims */
function drawClaims(claims) {
  const rows = claims.map((cells) => make("tr", "", ...cells.map((items, i) => {
    const cell = make("td", "", ...drawItems(items));
    cell.dataset.column = links.columns[i];
    return cell;
  })));
  const head = make("tr", "", ...links.columns.map((title) => make("th", "", title)));
  return make("table", "claims", make("thead", "", head), make("tbody", "", ...rows));
}

/** @param {string} outcome */
function drawOutcome(outcome) {
  const element = make("span", "outcome", outcome);
  element.dataset.outcome = outcome;
  return element;
}

/** @param {string} text */
const fold = (text) => text.toLowerCase().normalize("NFC");

/**
 * Splits a search at spaces and commas, but not inside double quotes.
 * @param {string} search
 */
function parseSearch(search) {
  const terms = [...fold(search).matchAll(/["“”]([^"“”]*)["“”]|[^\s,"“”]+/g)]
    .map(([word, phrase]) => phrase?.trim().replace(/\s+/g, " ") ?? word.replace(/^['‘’`]+|['‘’`]+$/g, "")).filter(Boolean);
  const numbers = terms.filter((term) => /^#\d+$/.test(term));
  return { numbers: numbers.map((term) => Number(term.slice(1))), words: terms.filter((term) => !numbers.includes(term)) };
}

/**
 * Reads a value that outlasts a reload, after it has set it if one is given. A browser may refuse both.
 * @param {"localStorage" | "sessionStorage"} storage
 * @param {string} key
 * @param {string} [value] "" removes it
 */
function kept(storage, key, value) {
  try {
    if (value) window[storage].setItem(key, value);
    else if (value === "") window[storage].removeItem(key);
    return window[storage].getItem(key) ?? "";
  } catch {
    return value ?? "";
  }
}

function offerThemes() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const root = document.documentElement.dataset;
  const dark = () => (root.theme ? root.theme === "dark" : system.matches);
  const button = byId("theme");
  const name = () => { button.textContent = dark() ? "Light theme" : "Dark theme"; };
  root.theme = kept("localStorage", "skeptic-theme");
  button.addEventListener("click", () => {
    root.theme = kept("localStorage", "skeptic-theme", dark() ? "light" : "dark");
    name();
  });
  system.addEventListener("change", name);
  name();
  button.hidden = false;
}
