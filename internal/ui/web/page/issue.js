// One issue: its text beside its claims, the code that they cite, its plan and its comment.

/**
 * Opens an issue, or with 0 goes back to the queue.
 * @param {number} number
 * @param {boolean} newPlace whether the browser's Back leads to what is shown now
 */
async function openIssue(number, newPlace = false) {
  state.open = number;
  keepPlace(newPlace);
  drawSelection();
  byId("rows").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  await loadIssue();
}

async function loadIssue() {
  const number = state.open;
  const pane = byId("issue");
  const same = state.view?.issue === number;
  if (!same) state.view = null;
  /** @type {IssueView | string} */
  const view = number === 0 ? "Choose an issue, or press j." : await call("issue", [["issue", String(number)]]).catch((error) => error.message);
  if (number !== state.open) return;
  if (typeof view === "string") {
    state.view = null;
    pane.replaceChildren(make("p", "empty", backButton(), " ", view));
    return;
  }
  state.view = view;
  pane.replaceChildren(...drawIssue(view));
  for (const link of pane.querySelectorAll("a")) Object.assign(link, { target: "_blank", rel: "noreferrer" });
  if (same) return;
  pane.scrollTop = 0;
  if (document.activeElement !== search) pane.focus(); // so that the keyboard scrolls it
}

/**
 * @param {string} id
 * @param {Node | string} heading
 * @param {(Node | string)[]} children
 */
const section = (id, heading, ...children) => Object.assign(make("section", "", make("h3", "", heading), ...children), { id });

/** The findings that seldom bear on a decision. */
const minorFields = ["Core symptom", "Basis", "Not shown", "Similar", "Searched for duplicates", "Tokens", "Run", "Why it ran"];

/** @param {IssueView} view */
function drawIssue(view) {
  const { before = [], claims = [], after = [] } = view.detail;
  /** @param {Field} field */
  const minor = (field) => minorFields.includes(field.l) || (field.l === "Leads" && view.outcome !== "needs-evidence");
  const fields = [...before, ...after];
  const labels = (view.labels ?? []).map((label) => make("bdi", "label", label));
  return [
    drawActions(view),
    make("h2", "", make("span", "number", drawMark({ t: `#${view.issue}`, p: `/issues/${view.issue}` })), " ", make("bdi", "", view.title)),
    make("p", "meta", drawOutcome(view.outcome), make("bdi", "grounds faint", view.grounds ?? ""), ...labels, Object.assign(make("span", "", runLink(view.run)), { id: "run-link" })),
    make("p", "advice", ...view.next.map(drawMark)),
    view.plan ? drawPlan(view, view.plan) : "",
    make("div", "columns",
      section("thread", "The issue", ...view.thread.map(drawPart), view.left_out ? make("p", "faint", `${amount(view.left_out, "more comment")} on GitHub.`) : ""),
      section("findings", "What skeptic found", make("ol", "", ...claims.map(drawClaim)), drawFields(fields.filter((field) => !minor(field))),
        fields.some(minor) ? make("details", "", make("summary", "faint", "More about this run"), drawFields(fields.filter(minor))) : "")),
    view.excerpts || view.no_code ? section("code", "The cited code", ...(view.excerpts ?? []).map(drawExcerpt), make("p", "faint", view.no_code ?? "")) : "",
    view.fix ? drawFix(view.fix) : "",
    view.comment ? drawComment(view, view.comment) : "",
  ];
}

const backButton = () => Object.assign(button("‹", () => openIssue(0), "", "back"), { ariaLabel: "Back to the queue" });

/** @param {IssueView} view */
function drawActions(view) {
  const one = [{ issue: view.issue, shown: view.shown }];
  const accepted = view.decision === "accept";
  return make("div", "actions",
    backButton(),
    view.comment ? button(view.comment.closes ? "Accept, to close" : "Accept", () => accept(one, false), "a", view.decision ? "" : "primary") : "",
    view.comment ? button("Only comment", () => accept(one, true), "o") : "",
    view.comment ? button("Reject", () => reject(one), "r") : "",
    button("Snooze", () => snooze(one), "s"),
    view.decision ? button("Undo", () => undo(one), "u") : "",
    accepted && view.action === "publish" ? button("Publish this one…", () => previewPublish([view.issue], false), "", "primary") : "",
    view.written ? button("Take back…", () => previewPublish([view.issue], true)) : "");
}

/** @param {IssueView["thread"][number]} part */
function drawPart({ author, at, text }) {
  const blocks = text.split(/^`{3,}.*\n([^]*?)\n`{3,}$/m).map((block, i) => (i % 2 ? make("pre", "", block) : block.trim() && make("p", "", block.trim())));
  return make("div", "part", make("p", "faint", make("bdi", "strong", author || "Someone"), at && ` on ${at}`), ...(text ? blocks : [make("p", "faint", "No text.")]));
}

/** @param {Mark[][][]} cells the claim table's row */
function drawClaim([, claim, , how, result, evidence]) {
  return make("li", "claim", make("div", "headline", make("div", "", ...drawItems(claim)), make("div", "result", ...drawItems(result))),
    make("div", "faint", ...drawItems(how)), make("div", "evidence", ...drawItems(evidence)));
}

/** @param {Excerpt} excerpt */
function drawExcerpt({ path, commit, url, first, from, to, lines }) {
  return make("figure", "", make("figcaption", "", drawMark({ t: `${path}:${from}`, c: "code", p: url }), make("span", "faint", ` at ${commit}`)),
    make("pre", "lines", ...(lines ?? []).map((line, i) =>
      make("span", first + i >= from && first + i <= to ? "cited" : "", make("span", "number", String(first + i)), `${line}\n`))));
}

/** @param {NonNullable<IssueView["fix"]>} fix */
function drawFix({ commit, lead, lines, cut }) {
  /** @param {string} line */
  const kind = (line) => (/^(diff |index |--- |\+\+\+ |@@)/.test(line) ? "faint" : { "+": "added", "-": "removed" }[line[0]] ?? "");
  const heading = make("span", "", lead ? "May have fixed it: " : "The fix: ", drawMark({ t: commit.slice(0, 7), c: "code", p: `/commit/${commit}` }));
  return section("fix", heading, make("pre", "lines", ...lines.map((line) => make("span", kind(line), `${line}\n`))), make("p", "faint", cut ? "The rest is left out." : ""));
}

/**
 * @param {IssueView} view
 * @param {PlanView} plan
 */
function drawPlan(view, plan) {
  const revisions = Object.assign(make("input", ""), { id: "revisions", type: "number", min: "0", max: String(settings.maxRevisions), value: "0" });
  const trust = Object.assign(make("input", ""), { id: "trust-hook", type: "checkbox" });
  const answers = make("div", "answers");
  /** @param {boolean} approve */
  const answer = (approve) => act(async () => {
    await call("answer", [], { run: view.run, plan: plan.digest, approve, revisions: approve ? Number(revisions.value) : 0, trust_hook: approve && trust.checked });
    answers.replaceChildren(make("p", "good", approve ? "Approved. The verdict will show here when the run ends." : "Denied. The run ends with what it could read."));
  });
  answers.append(button("Approve", () => answer(true), "", "primary"), button("Deny", () => answer(false)),
    plan.revisable ? make("label", "", revisions, ` unseen revisions of the test, and probes by skeptics (${settings.revisions} is usual)`) : "",
    plan.hook ? make("label", "", trust, " Trust this hook until its text changes") : "");
  return section("plan", "The plan that waits", make("pre", "", view.detail.plan ?? ""), answers);
}

const endingNote = "Then come the claims, how to contest this, and that a tool wrote it";

/** @param {Seen} seen */
const draftKey = ({ issue, shown }) => `skeptic-draft ${repo.value} ${issue} ${shown}`;

/**
 * @param {IssueView} view
 * @param {CommentView} comment
 */
function drawComment(view, comment) {
  const field = Object.assign(make("textarea", ""), { id: "opening", ariaLabel: "The comment's opening", rows: 6 });
  const note = make("p", "faint");
  const keep = () => {
    // A draft of white space stands for the template's text, in place of an earlier edit.
    const own = field.value.trim() === comment.opening ? "" : field.value.trim();
    const changed = kept("sessionStorage", draftKey(view), own === (comment.edited ?? "") ? "" : own || " ");
    note.textContent = !changed ? "Markdown. Nothing is posted until you publish."
      : view.decision === "accept" ? "Edited. Accept again, or publish, to keep this text." : "Edited. Accept the verdict to keep this text.";
  };
  field.value = (kept("sessionStorage", draftKey(view)) || comment.edited || "").trim() || comment.opening;
  field.addEventListener("input", keep);
  keep();
  return section("comment", "The comment to post", make("p", "bad", comment.error ?? ""), field, note,
    make("details", "", make("summary", "faint", endingNote), make("pre", "", comment.ending)));
}

