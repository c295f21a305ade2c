// Users' text only ever enters the page as text nodes and properties, never as markup.

export const find = (selector, within = document) => within.querySelector(selector);
export const findAll = (selector, within = document) => [...within.querySelectorAll(selector)];

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const fieldOf = (option) => findAll(".field").find((one) => one.dataset.option === option);
export const controlOf = (field) => find("[id^=field-]", field);

/** Enter these values, by option, in place of all that the form holds but its files. */
export function fill(values) {
  for (const control of findAll(".field [name]")) {
    control.value = (values[control.name] ?? []).join(control.tagName === "TEXTAREA" ? "\n" : ", ");
    if (control.selectedIndex < 0) control.value = ""; // a menu holds its default as blank
    control.dispatchEvent(new Event("input", { bubbles: true }));
  }
}

export function clearErrors(within = find("form")) {
  for (const error of findAll(".error", within)) error.textContent = "";
  for (const control of findAll("[aria-invalid]", within)) control.removeAttribute("aria-invalid");
}

/** Put a refusal beside its option, or else above the buttons. Returns what to focus. */
export function showError({ message, option }) {
  const field = fieldOf(option);
  const place = field ? find(".error", field) : find("#refusal");
  place.textContent = message;
  if (!field) return place;
  if (field.closest("details")) field.closest("details").open = true;
  controlOf(field).setAttribute("aria-invalid", "true");
  return controlOf(field);
}
