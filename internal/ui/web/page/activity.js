// What is under way: sweeps, and the last publish.

/**
 * @typedef {{run: string, title: string, phase: string, silent?: boolean, done: number, total: number, tokens: number, budget: number, paused?: string}} Sweep
 * @typedef {{id: string, run: string, undo: boolean, total: number, done: number, left: Post[], ended: boolean, error?: string}} Publishing
 */

let drawnActivity = "";

async function loadActivity() {
  /** @type {{sweeps: Sweep[], publish: Publishing | null, runs_url: string}} */
  const { sweeps, publish, runs_url: runsURL } = await call("activity", []);
  const shown = publish && kept("sessionStorage", "skeptic-dismissed") !== publish.id ? publish : null;
  const moved = state.runsURL !== runsURL;
  const now = JSON.stringify([sweeps, shown, runsURL]);
  state.runsURL = runsURL;
  if (now !== drawnActivity) byId("activity").replaceChildren(...sweeps.map(drawSweep), shown ? drawPublishing(shown) : "");
  drawnActivity = now;
  if (moved && state.view) byId("run-link").replaceChildren(runLink(state.view.run));
}

/**
 * @param {number} value
 * @param {number} max
 */
const drawProgress = (value, max) => Object.assign(make("progress", ""), { max: Math.max(max, 1), value });

/** @param {Sweep} sweep */
function drawSweep({ run, title, phase, silent, done, total, tokens, budget, paused }) {
  const spent = budget > 0 && tokens >= budget;
  const higher = Object.assign(make("input", ""), { type: "number", min: "0", value: String(2 * tokens) });
  /** @param {boolean} pause */
  const steer = (pause) => act(async () => {
    await call("sweep", [], { run, pause, budget: !pause && spent ? Number(higher.value) : null });
    await loadActivity();
  });
  const said = silent ? "no worker with its settings is up"
    : phase === "reading" ? "reading the issues from GitHub" : phase === "planning" ? "deciding which verdicts still stand"
      : `${done.toLocaleString("en")} of ${amount(total, "issue")} · ${amount(tokens, "token")}${budget ? ` of ${budget.toLocaleString("en")}` : ""}`;
  return make("div", "sweep", make("bdi", "strong", title), drawProgress(done, total), make("span", "faint", said),
    paused ? make("bdi", "open", `${phase === "paused" ? "Paused" : "Pausing"}: ${paused}`) : "",
    make("span", "controls", runLink(run), paused && spent ? make("label", "", "New budget ", higher) : "", button(paused ? "Resume" : "Pause", () => steer(!paused))));
}

/** @param {Publishing} publishing */
function drawPublishing({ id, run, undo: takesBack, total, done, left, ended, error }) {
  const dismiss = () => {
    kept("sessionStorage", "skeptic-dismissed", id);
    loadActivity();
  };
  const title = takesBack ? ["Taking back", "Taken back"] : ["Publishing", "Published"];
  return make("div", "publishing", make("span", "strong", title[Number(ended)]), drawProgress(done + left.length, total),
    make("span", "faint", `${done} done${left.length > 0 ? `, ${left.length} left` : ""}, of ${amount(total, "issue")}`), make("span", "controls", runLink(run), ended ? button("Dismiss", dismiss) : ""),
    error ? make("p", "bad", error) : "",
    left.length > 0 ? make("ul", "", ...left.map((post) => make("li", "", make("span", "open", `#${post.issue} ${post.status}: `), make("bdi", "", post.why ?? "")))) : "");
}

