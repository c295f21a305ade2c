// The report, the downloads and the calls of a run that succeeded.

import { element, find, findAll } from "./dom.js";

/** Bring the answer into view, taking it from `page` if that is a newer one. */
export function showAnswer(page = document) {
  if (page !== document) find("#answer").replaceWith(find("#answer", page));
  const frame = find("#answer iframe");
  const reveal = () => {
    find("#answer h2").focus({ preventScroll: true });
    find("#answer").scrollIntoView();
  };
  if (frame) {
    // As tall as the report, so that there is one page to scroll.
    const fit = () => {
      const report = frame.contentDocument?.documentElement;
      if (!report) return; // it is still arriving, and `onload` will come
      const resize = () => (frame.style.height = `${report.offsetHeight + 4}px`);
      new ResizeObserver(resize).observe(report);
    };
    frame.onload = fit;
    fit();
  }
  find(".clients").onchange = ({ target }) => {
    for (const call of findAll("#answer pre")) call.hidden = call.dataset.client !== target.value;
  };
  copies(find("#copy"), () => find("#answer pre:not([hidden])").textContent);
  copies(find("#share"), () => location.href.split("#")[0]);
  requestAnimationFrame(reveal);
}

function copies(button, text) {
  const label = button.textContent;
  button.onclick = () => {
    // The newer clipboard API is withheld from plain-HTTP sites, which many servers are.
    const holder = element("textarea", { value: text(), readOnly: true });
    button.after(holder);
    holder.select();
    const isCopied = document.execCommand("copy");
    holder.remove();
    button.focus();
    button.textContent = isCopied ? "Copied" : "The browser would not copy it";
    setTimeout(() => (button.textContent = label), 2000);
  };
}
