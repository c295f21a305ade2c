// The server draws every view. This swaps them in place, so that the chosen files are not lost.

import { showAnswer } from "./answer.js";
import { offerColumns, SOURCE } from "./columns.js";
import { clearErrors, fill, find, findAll } from "./dom.js";
import { attachFiles } from "./files.js";
import { filesByJob, leave, resume, run, runExample } from "./run.js";
import { ask } from "./server.js";

const narrow = matchMedia("(max-width: 56rem)");
let shown = location.search;
let loading = new AbortController();

function wire() {
  const form = find("form");
  const job = find("#answer").dataset.job;
  find("#questions").open = !narrow.matches;
  for (const link of findAll("nav a")) link.onclick = changeQuestion;
  form.onsubmit = (event) => {
    event.preventDefault();
    run();
  };
  form.oninput = ({ target }) => {
    if (target.type !== "file") clearErrors(target.closest(".field"));
    countChanges();
  };
  form.addEventListener("files", ({ detail }) => {
    if (detail === SOURCE) offerColumns();
    countChanges();
  });
  form.addEventListener("started", () => (shown = location.search));
  find("#example").onclick = runExample;
  attachFiles(Boolean(job), filesByJob.get(job));
  countChanges();
  if (find("#answer h2")) showAnswer();
  else if (job) resume(job);
}

function countChanges() {
  const isSet = (field) => find(".files li", field) || find("[name]", field)?.value.trim();
  const count = findAll("#advanced .field").filter(isSet).length;
  find("#changed").textContent = count ? `${count} set` : "";
}

function changeQuestion(event) {
  if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  history.pushState(null, "", event.currentTarget.href);
  load();
}

async function load() {
  shown = location.search;
  leave();
  loading.abort();
  const { signal } = (loading = new AbortController());
  const page = await ask("GET", location.href, { signal, type: "document" }).catch(() => null);
  if (signal.aborted) return;
  if (!page) return location.reload();
  // Like the files, the entries carry over to a question that has the same options.
  const entered = findAll(".field [name]").map(({ name, value }) => [name, [value]]);
  document.title = page.title;
  find("#view").replaceWith(find("#view", page));
  if (!find("#answer").dataset.job) fill(Object.fromEntries(entered));
  find("h1").focus({ preventScroll: true });
  scrollTo(0, 0);
  wire();
}

addEventListener("popstate", () => location.search !== shown && load());
narrow.onchange = () => (find("#questions").open = !narrow.matches);
// A file dropped beside its box must not take the browser away from the form.
addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  event.dataTransfer.dropEffect = "none";
});
wire();
