// Fields that name a variable offer the training files' own. Until those are known, one can type.

import { controlOf, element, find, findAll, showError } from "./dom.js";
import { filesOf } from "./files.js";
import { ask, obstacle } from "./server.js";

export const SOURCE = "dataset_train";
const MOST_PICKS = 300;
const TYPE_IT = "\n"; // no name holds one
let reading = new AbortController();

export async function offerColumns() {
  reading.abort();
  const { signal } = (reading = new AbortController());
  const fields = findAll(".field[data-column]");
  for (const field of fields) offer(field, null);
  if (!fields.length || !filesOf(SOURCE).length) return;
  const body = new FormData();
  for (const file of filesOf(SOURCE)) body.append(SOURCE, file);
  const notes = fields.map((field) => {
    const note = element("p", { className: "hint reading" }, "Reading the names in your files…");
    controlOf(field).after(note);
    return note;
  });
  obstacle(signal).then((reason) => {
    for (const note of reason ? notes : []) note.textContent = `${reason} You can type the name.`;
  });
  try {
    const address = `web/columns/${find("form").dataset.process}`;
    const columns = await ask("POST", address, { body, signal });
    for (const field of fields) offer(field, columns);
  } catch (error) {
    // Anything but a fault in the files leaves the fields to be typed in.
    if (error.status === 400) showError({ message: error.message, option: SOURCE });
  } finally {
    for (const note of notes) note.remove();
  }
}

function offer(field, columns) {
  const control = controlOf(field);
  find(".picks", field)?.remove();
  if (control.tagName === "TEXTAREA") {
    if (columns) control.after(picks(field, control, columns));
  } else if (!columns) {
    if (control.tagName === "SELECT") replace(control, textBox(field));
  } else if (!(control === document.activeElement && control.value)) {
    replace(control, menu(field, columns, control.value.trim()));
  }
}

function replace(old, control) {
  const hadFocus = old === document.activeElement;
  for (const { name, value } of old.attributes) {
    if (/^(id|name|aria-.*)$/.test(name)) control.setAttribute(name, value);
  }
  control.value = old.value.trim();
  old.replaceWith(control);
  if (hadFocus) control.focus();
}

function textBox(field) {
  return element("input", { type: "text", spellcheck: false, placeholder: field.dataset.default });
}

function menu(field, { measured, others }, typed) {
  const usual = field.dataset.default;
  const every = [...measured, ...others];
  const mustChoose = usual || controlOf(field).hasAttribute("aria-required");
  const blank = every.includes(usual) ? usual : mustChoose ? "Choose…" : "not set";
  const entries = (names) =>
    names.filter((name) => name !== usual || name === typed).map((name) => new Option(name, name));
  const select = element("select", {}, new Option(blank, ""), ...entries(measured));
  if (others.length) {
    select.append(element("optgroup", { label: "Times and labels" }, ...entries(others)));
  }
  if (typed && !every.includes(typed)) select.append(new Option(`${typed} (as typed)`, typed));
  select.append(new Option("Type another name…", TYPE_IT));
  select.onchange = () => select.value === TYPE_IT && replace(select, textBox(field));
  return select;
}

/** A box to tick for each name. The text above them stays what is sent, wildcards and all. */
function picks(field, area, { measured, others }) {
  const lines = () => area.value.split("\n").map((line) => line.trim()).filter(Boolean);
  const names = [...measured, ...others].slice(0, MOST_PICKS);
  const boxes = names.map((name) => element("input", { type: "checkbox", value: name }));
  area.oninput = () => {
    const given = new Set(lines());
    for (const box of boxes) box.checked = given.has(box.value);
  };
  area.oninput();
  const ariaLabel = `${find("label", field).textContent}: the names in your files`;
  const labels = boxes.map((box) => element("label", {}, box, box.value));
  const group = element("div", { className: "picks", role: "group", ariaLabel }, ...labels);
  const more = measured.length + others.length - names.length;
  if (more) group.append(element("span", { className: "hint" }, `and ${more} more, to be typed`));
  group.oninput = ({ target }) => {
    const rest = lines().filter((line) => line !== target.value);
    area.value = (target.checked ? [...rest, target.value] : rest).join("\n");
  };
  return group;
}
