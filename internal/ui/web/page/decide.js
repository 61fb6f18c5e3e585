// Decisions on one issue or many.

/** The issues of each decision that was made on this page, the latest last. @type {Seen[][]} */
const made = [];

/** Returns what a key applies to: the selected issues, or else the one that is shown. @returns {Seen[]} */
function targets() {
  if (state.selected.size > 0) return [...state.selected].map(([issue, shown]) => ({ issue, shown }));
  return state.view ? [{ issue: state.view.issue, shown: state.view.shown }] : [];
}

/** @param {Seen[]} issues */
const nameOf = (issues) => (issues.length === 1 ? `#${issues[0].issue}` : amount(issues.length, "issue"));

/**
 * Shows the queue after a decision, and goes on to the next issue.
 * @param {string} did
 * @param {Seen[]} issues
 */
async function decided(did, issues) {
  const done = new Set(issues.map(({ issue }) => issue));
  const after = rowNumbers().slice(rowNumbers().indexOf(state.open) + 1).find((number) => !done.has(number));
  made.push(issues);
  state.selected.clear();
  toast(`${did} ${nameOf(issues)}. `, button("Undo", () => undo(issues)));
  await loadQueue();
  await openIssue(done.has(state.open) ? after ?? rowNumbers().find((number) => !done.has(number)) ?? 0 : state.open);
}

/**
 * @param {Seen[]} issues
 * @param {boolean} keepOpen
 */
async function sendAcceptance(issues, keepOpen) {
  for (const [comment, group] of Map.groupBy(issues, (seen) => kept("sessionStorage", draftKey(seen)))) {
    await call("decide", [], { issues: group, kind: "accept", keep_open: keepOpen, comment });
    for (const seen of group) kept("sessionStorage", draftKey(seen), "");
  }
}

/**
 * @param {Seen[]} issues
 * @param {boolean} keepOpen
 */
const accept = (issues, keepOpen) => act(async () => {
  await sendAcceptance(issues, keepOpen);
  await decided("Accepted", issues);
});

/** @param {Seen[]} issues */
const reject = (issues) => act(async () => {
  byId("reject-title").textContent = `Reject the verdict of ${nameOf(issues)}`;
  control("because").value = control("instead").value = "";
  if (!await ask("reject-dialog")) return;
  await call("decide", [], { issues, kind: "reject", because: control("because").value, instead: control("instead").value });
  await decided("Rejected", issues);
});

/** @param {Seen[]} issues */
const snooze = (issues) => act(async () => {
  /** @param {number} days */
  const dayIn = (days) => new Date(Date.now() + days * 86_400_000).toLocaleDateString("sv"); // which is YYYY-MM-DD
  byId("snooze-title").textContent = `Snooze ${nameOf(issues)}`;
  control("until").min = dayIn(1);
  control("until").value ||= dayIn(14);
  if (!await ask("snooze-dialog")) return;
  await call("decide", [], { issues, kind: "snooze", until: control("until").value });
  await decided("Snoozed", issues);
});

/** @param {Seen[]} issues */
const undo = (issues) => act(async () => {
  const undone = new Set(issues.map(({ issue }) => issue));
  made.splice(0, made.length, ...made.map((group) => group.filter(({ issue }) => !undone.has(issue))).filter((group) => group.length > 0));
  await call("undo", [], { issues: issues.map(({ issue }) => ({ issue })) });
  state.selected.clear();
  toast(`Undid the decision on ${nameOf(issues)}.`);
  await loadQueue();
  await openIssue(issues.length === 1 ? issues[0].issue : state.open);
});

/** What each key and each button of the selection does. @type {Record<string, (issues: Seen[]) => unknown>} */
const decisions = { accept: (issues) => accept(issues, false), comment: (issues) => accept(issues, true), reject, snooze, undo };

/** @param {string} name */
function decide(name) {
  const last = made.at(-1);
  if (name === "undo" && last && state.selected.size === 0 && !state.view?.decision) undo(last);
  else if (targets().length > 0) decisions[name](targets());
}

