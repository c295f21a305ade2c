// Send the form, and follow the job to its end.

import { showAnswer } from "./answer.js";
import { clearErrors, fill, find, findAll, showError } from "./dom.js";
import { appendFiles, setFiles, snapshot } from "./files.js";
import { ask, obstacle, Refusal } from "./server.js";

export const filesByJob = new Map();
let activity = new AbortController();

/** Stop watching. A job goes on, and its address still leads to it. */
export const leave = () => activity.abort();
export const run = () => act(submit);
export const resume = (id) => act((signal) => follow(id, signal));

export const runExample = () =>
  act(async (signal) => {
    const reason = await obstacle(signal);
    signal.throwIfAborted();
    progress(reason ?? "Making the example…");
    const address = `web/example/${find("form").dataset.process}`;
    const { values, files } = await ask("POST", address, { signal });
    // Files first, as that turns each menu of columns back into a box that takes any name.
    for (const field of findAll(".field:has(.drop)")) {
      setFiles(field.dataset.option, (files[field.dataset.option] ?? []).map(unpacked));
    }
    fill(values);
    await submit(signal);
  });

function unpacked({ name, base64 }) {
  const text = atob(base64);
  return new File([new Uint8Array(text.length).map((_, at) => text.charCodeAt(at))], name);
}

async function act(work) {
  leave();
  const own = (activity = new AbortController());
  const form = find("form");
  const setBusy = (busy) => {
    find("#progress", form).hidden = !busy;
    for (const button of findAll(".actions button", form)) button.disabled = busy;
  };
  const end = (message) => {
    setBusy(false);
    find("#status", form).textContent = message;
  };
  clearErrors();
  setBusy(true);
  find("#cancel").onclick = () => {
    own.abort();
    end("Cancelled.");
    find("#start").focus();
  };
  find("#status").scrollIntoView({ block: "nearest" });
  // Not on Cancel itself, which a second press of Enter would then set off.
  find("progress").focus({ preventScroll: true });
  try {
    await work(own.signal);
    end("");
  } catch (error) {
    if (own.signal.aborted) return;
    end("");
    const place = showError(error);
    place.focus({ preventScroll: true });
    place.scrollIntoView({ block: "center" });
  }
}

function progress(message, percent) {
  const [bar, status] = [find("progress"), find("#status")];
  if (percent) bar.value = percent;
  else bar.removeAttribute("value");
  if (status.textContent !== message) status.textContent = message;
}

async function submit(signal) {
  const form = find("form");
  const body = new FormData(form);
  await appendFiles(body);
  const sent = snapshot();
  const onUpload = (share) => progress("Sending your files…", 100 * share);
  onUpload(0);
  const { id } = await ask("POST", `web/run/${form.dataset.process}`, { body, signal, onUpload });
  filesByJob.set(id, sent);
  history.pushState(null, "", `?job=${id}`);
  form.dispatchEvent(new Event("started", { bubbles: true }));
  find("#answer").replaceChildren();
  await follow(id, signal);
}

async function follow(id, signal) {
  const address = `jobs/${id}`;
  find("#cancel").onclick = () => ask("DELETE", address).catch(showError);
  for (let pause = 100; ; pause = Math.min(pause * 1.1, 2000)) {
    const job = await ask("GET", address, { signal }).catch((error) => {
      if (signal.aborted) throw error;
      if (error.status === 404) throw new Refusal("This run has been removed from the server.");
      return { message: "The server does not answer. Trying again…" };
    });
    if (job.state === "failed") throw new Refusal(job.message, job.option);
    if (job.state === "succeeded") {
      return showAnswer(await ask("GET", `?job=${id}`, { signal, type: "document" }));
    }
    progress(job.message, job.percent);
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}
