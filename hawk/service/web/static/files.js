// The chosen files stay in the browser, so they outlast a refusal and a change of question.
// An entry is a File, or just a name: of a file that an earlier run had, or that has changed.

import { clearErrors, controlOf, element, fieldOf, find, findAll, showError } from "./dom.js";
import { Refusal } from "./server.js";

const chosen = new Map();
const isFile = (entry) => entry instanceof File;
const entries = (option) => chosen.get(option) ?? [];
const options = () => findAll(".field:has(.drop)").map((field) => field.dataset.option);

export const filesOf = (option) => entries(option).filter(isFile);
export const snapshot = () => new Map(chosen);

export function setFiles(option, list) {
  chosen.set(option, list);
  const field = fieldOf(option);
  for (const link of findAll(".files a", field)) URL.revokeObjectURL(link.href);
  find(".files", field).replaceChildren(...list.map((entry) => row(option, entry)));
  field.dispatchEvent(new CustomEvent("files", { bubbles: true, detail: option }));
}

/** Wire a new form. For a job's form, `own` is its snapshot, if this tab started it. */
export function attachFiles(isJob, own) {
  for (const option of options()) {
    const input = controlOf(fieldOf(option));
    const zone = input.parentElement;
    input.onchange = () => {
      add(option, [...input.files]);
      input.value = "";
    };
    zone.ondragover = (event) => {
      event.preventDefault();
      event.stopPropagation();
      zone.classList.add("over");
    };
    zone.ondragleave = () => zone.classList.remove("over");
    zone.ondrop = (event) => {
      event.preventDefault();
      zone.classList.remove("over");
      add(option, [...event.dataTransfer.files]);
    };
    const earlier = own?.get(option) ?? JSON.parse(input.dataset.earlier);
    setFiles(option, isJob ? earlier : filesOf(option));
  }
}

/** Add the form's files to a request, unless one cannot be sent as it was chosen. */
export async function appendFiles(body) {
  for (const option of options()) {
    const before = entries(option);
    const now = await Promise.all(before.map(stillThere));
    if (now.some((entry, at) => entry !== before[at])) setFiles(option, now);
    const absent = now.find((entry) => !isFile(entry));
    if (absent !== undefined) {
      const why = before.includes(absent) ? "is not kept on the server" : "has changed, or is no file";
      throw new Refusal(`${absent} ${why}. Add it again, or remove it from the list.`, option);
    }
    if (!now.length && controlOf(fieldOf(option)).hasAttribute("aria-required")) {
      throw new Refusal("Add a file here, or try an example.", option);
    }
    for (const file of now) body.append(option, file);
  }
}

async function add(option, files) {
  const field = fieldOf(option);
  const { fileBytes, fileLimit } = find("form").dataset;
  const isRepeatable = controlOf(field).multiple;
  clearErrors(field);
  if (!isRepeatable && files.length > 1) return showError({ message: "Give one file.", option });
  // A file that was corrected on disk takes the place of its old self.
  let list = isRepeatable ? await Promise.all(entries(option).map(stillThere)) : [];
  let refused;
  for (const file of files) {
    const at = list.findIndex((entry) => isSame(entry, file));
    if (file.size > Number(fileBytes)) refused = file;
    else list = at < 0 ? [...list, file] : list.with(at, file);
  }
  setFiles(option, list);
  if (refused) {
    const remedy = "Compress it with gzip, or keep only the variables and period that you need.";
    const message = `${refused.name} is larger than ${fileLimit}, the limit for one file. ${remedy}`;
    showError({ message, option });
  }
}

async function stillThere(entry) {
  if (!isFile(entry)) return entry;
  return entry.slice(0, 1).arrayBuffer().then(() => entry, () => entry.name);
}

function isSame(entry, file) {
  if (!isFile(entry)) return entry.split("/").pop() === file.name;
  return ["name", "size", "lastModified"].every((key) => entry[key] === file[key]);
}

function row(option, entry) {
  const name = isFile(entry) ? entry.name : entry;
  const remove = element("button", { type: "button", ariaLabel: `Remove ${name}` }, "×");
  remove.onclick = () => {
    clearErrors(fieldOf(option));
    setFiles(option, entries(option).toSpliced(entries(option).indexOf(entry), 1));
    controlOf(fieldOf(option)).focus();
  };
  if (!isFile(entry)) {
    const note = element("small", {}, "add it to run again");
    return element("li", { className: "absent" }, element("span", {}, name), note, remove);
  }
  // Typed as bytes, so that a browser saves it and never shows it as a page of this site.
  const href = URL.createObjectURL(new Blob([entry], { type: "application/octet-stream" }));
  const link = element("a", { href, download: name }, name);
  return element("li", {}, link, element("small", {}, size(entry.size)), remove);
}

function size(bytes) {
  return bytes < 2 ** 20 ? `${Math.ceil(bytes / 1024)} kB` : `${(bytes / 2 ** 20).toFixed(1)} MB`;
}
