// The presets, the classes and the faults beside the plot.

import { byId, html, keepChildren } from "./dom.js";
import { looksOf, swatch } from "./looks.js";

export function drawPresets(presets, current, pick) {
  const button = ({ name }) => Object.assign(html("button", { value: name }, name), { onclick: () => pick(name) });
  keepChildren(byId("presets"), presets, () => presets.map(button));
  for (const one of byId("presets").children) one.setAttribute("aria-pressed", one.value === current);
  byId("preset-note").textContent =
    presets.find(({ name }) => name === current)?.description ?? "This model is your own. A preset replaces it.";
}

/** `actions` has `setPrior`, `addComponent` and `removeClass`, which take a class's index. */
export function drawClasses({ classes }, actions) {
  const names = classes.map((one) => one.name);
  const list = byId("classes");
  keepChildren(list, names, () => looksOf(names).map((look, index) => classRow(names[index], look, index, actions)));
  classes.forEach(({ prior }, index) => {
    const row = list.children[index];
    row.style.setProperty("--prior", prior);
    row.querySelector("input").value = prior;
    row.querySelector(".prior").textContent = prior && prior < 0.01 ? prior.toExponential(0) : prior.toFixed(2);
    row.querySelector(".remove").disabled = classes.length <= 2;
  });
}

function classRow(name, look, index, actions) {
  const row = byId("class-row").content.firstElementChild.cloneNode(true);
  const wire = (selector, label, type, listener) => {
    const control = row.querySelector(selector);
    control.title = label;
    control.setAttribute("aria-label", label);
    control.addEventListener(type, listener);
  };
  row.style.setProperty("--colour", look.colour);
  row.prepend(swatch(look));
  Object.assign(row.querySelector(".name"), { textContent: name, title: name });
  wire("input", `Prior of ${name}`, "input", ({ target }) => actions.setPrior(index, target.valueAsNumber));
  wire(".add", `Add a component to ${name}`, "click", () => actions.addComponent(index));
  wire(".remove", `Remove class ${name}`, "click", () => actions.removeClass(index));
  return row;
}

/** Several routes often refuse a model in the same words, which are shown once. */
export function drawFaults(faults) {
  const distinct = [...new Map(faults.map((fault) => [`${fault.pointer} ${fault.detail}`, fault])).values()];
  keepChildren(byId("faults"), distinct, () =>
    distinct.map(({ pointer, detail }) => html("p", {}, pointer ? html("code", {}, pointer) : "", detail)),
  );
}
