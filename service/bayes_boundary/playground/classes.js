// The list of classes, each with its prior.

import { addClass, addComponent, removeClass } from "./actions.js";
import { byId, keepChildren, onClick } from "./dom.js";
import { setPrior } from "./edits.js";
import { requireShare, rounded, showNumber, watchNumber } from "./fields.js";
import { watchSlider } from "./gestures.js";
import { swatch } from "./looks.js";
import { classNames, isAbstention } from "./model.js";
import { pastScenes } from "./state.js";

export function drawClasses(scene) {
  const names = classNames(scene);
  const list = byId("classes");
  keepChildren(list, [names, scene.looks], () => names.map((name, label) => classRow(name, scene.looks[label])));
  for (const [label, { name, prior }] of scene.model.classes.entries()) {
    const row = list.children[label];
    row.classList.toggle("abstention", isAbstention({ name, prior }));
    row.style.setProperty("--prior", prior);
    row.querySelector(".slider").value = prior;
    showNumber(row.querySelector(".prior"), rounded(prior));
    row.querySelector(".remove").disabled = names.length <= 2;
  }
  byId("class-controls").disabled = Boolean(scene.view);
}

function classRow(name, look) {
  const row = byId("class-row").content.firstElementChild.cloneNode(true);
  const labelled = (selector, label) => Object.assign(row.querySelector(selector), { title: label, ariaLabel: label });
  const withPrior = (scene, prior) => setPrior(scene, name, requireShare(prior), pastScenes());
  row.style.setProperty("--colour", look.colour);
  row.prepend(swatch(look));
  Object.assign(row.querySelector(".name"), { textContent: name, title: name });
  watchSlider(labelled(".slider", `Prior of ${name}`), withPrior);
  watchNumber(labelled(".prior", `Prior of ${name}, as a number`), withPrior);
  labelled(".add", `Add a component to ${name}`).addEventListener("click", () => addComponent(name));
  labelled(".remove", `Remove class ${name}`).addEventListener("click", () => removeClass(name));
  return row;
}

onClick("add-class", addClass);
