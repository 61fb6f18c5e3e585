// The preview of a publish, and its confirmation.

/** @typedef {{issue: number, title: string, verdict: string, steps: string, comment: string, status: string, why?: string}} Post */

/** @param {Post} post */
function drawPost({ issue, title, verdict, steps, comment, status, why }) {
  const planned = status === "planned";
  const ending = comment.lastIndexOf("\n\n<details>");
  const text = ending < 0 ? [make("pre", "", comment)]
    : [make("pre", "", comment.slice(0, ending)), make("details", "", make("summary", "faint", endingNote), make("pre", "", comment.slice(ending).trim()))];
  return make("li", "", make("div", "headline", make("span", "strong", make("span", "number", `#${issue} `), make("bdi", "", title)), verdict && drawOutcome(verdict)),
    make("p", "steps", planned ? steps : "skipped"), why ? make("p", "steps open", why) : "", ...(comment && planned ? text : []));
}

/**
 * @param {number[]} issues none stands for all
 * @param {boolean} takeBack
 */
const previewPublish = (issues, takeBack) => act(async () => {
  const view = state.view;
  if (!takeBack && view?.decision === "accept" && kept("sessionStorage", draftKey(view))) {
    await sendAcceptance([{ issue: view.issue, shown: view.shown }], view.comment?.keep_open ?? false);
  }
  /** @type {{id: string, posts: Post[]}} */
  const { id, posts } = await call("preview", [], { issues, undo: takeBack });
  const planned = posts.filter((post) => post.status === "planned").length;
  byId("publish-title").textContent = takeBack ? "Take back what skeptic wrote" : "What would be published";
  byId("publish-note").textContent = !links.repo ? "This repository is not on GitHub, so this is only a preview."
    : takeBack ? "What others wrote stays." : "Each issue and its evidence are read again first. An issue is skipped if either has moved on.";
  byId("posts").replaceChildren(...posts.map(drawPost));
  byId("confirm").textContent = `${takeBack ? "Take it back from" : "Write on"} ${amount(planned, "issue")}`;
  control("confirm").disabled = planned === 0 || !links.repo;
  if (!await ask("publish-dialog")) return;
  await call("publish", [], { id });
  await loadActivity();
});

