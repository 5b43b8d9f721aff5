// The ROC curve beside the picture, with the points at which the Bayes rule and the user's line operate.

import { byId, html, keepChildren, onClick } from "./dom.js";
import { classNames } from "./model.js";
import { formatFigure } from "./readouts.js";
import { currentScene, showRoc, state } from "./state.js";
import { dot, sum } from "./vectors.js";

const SIDE = 200; // of the unit square, in the SVG's units

const pixelOf = ({ fpr, tpr }) => [SIDE * fpr, SIDE * (1 - tpr)].map((value) => value.toFixed(2));

/** Shows or hides the curve's place. The plot's size follows, so this comes before any drawing. */
export function layOutRoc(scene) {
  const names = classNames(scene);
  byId("roc").hidden = state.rocClass === null;
  byId("toggle-roc").ariaPressed = state.rocClass !== null;
  keepChildren(byId("roc-class"), names, () => names.map((name) => html("option", { value: name }, name)));
  byId("roc-class").value = state.rocClass;
}

export function drawRoc(scene, { roc, bayes, plane, line }) {
  if (state.rocClass === null) return;
  const label = classNames(scene).indexOf(state.rocClass);
  const curve = roc.answer?.roc;
  const points = curve?.fpr.map((fpr, index) => pixelOf({ fpr, tpr: curve.tpr[index] }));
  byId("roc-curve").setAttribute("points", points?.join(" ") ?? "");
  byId("roc-curve").setAttribute("stroke", scene.looks[label].colour);
  byId("auc").textContent = curve ? formatFigure(curve.auc) : "–";
  for (const id of ["roc-curve", "auc"]) byId(id).classList.toggle("stale", roc.isStale);
  byId("roc-space").hidden = !scene.view;
  byId("roc-line-key").hidden = !scene.line;
  drawOperatingPoint(byId("roc-bayes"), scene.view ? plane : bayes, scene, label);
  drawOperatingPoint(byId("roc-line"), line, scene, label);
}

/** The false positive rate weighs each other class's row of the confusion matrix by its prior. */
function drawOperatingPoint(mark, { answer, isStale }, { model }, label) {
  const priors = model.classes.map((one) => one.prior).with(label, 0);
  const decided = answer?.risk.confusion.map((row) => row[label]);
  const isKnown = Boolean(decided) && sum(priors) > 0;
  mark.setAttribute("visibility", isKnown ? "visible" : "hidden");
  mark.classList.toggle("stale", isStale);
  if (!isKnown) return;
  const fpr = dot(priors, decided) / sum(priors);
  mark.setAttribute("transform", `translate(${pixelOf({ fpr, tpr: decided[label] })})`);
}

onClick("toggle-roc", () => showRoc(state.rocClass === null ? classNames(currentScene())[1] : null));
byId("roc-class").addEventListener("change", ({ target }) => showRoc(target.value));
