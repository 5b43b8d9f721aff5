// The figures above the picture.

import { byId, html, keepChildren } from "./dom.js";
import { hasDefaultCosts, isAbstention } from "./model.js";

// The field of a risk answer that bounds each figure's mistake.
const UNCERTAINTIES = { error: "uncertainty", risk: "risk_uncertainty", excess_risk: "excess_uncertainty" };

export const formatFigure = (value) =>
  value && Math.abs(value) < 1e-3 ? value.toExponential(2) : value.toPrecision(4);

/** Under other costs than the default, the best rule's error is not the Bayes error. */
function readoutsOf({ model, view, line }) {
  const hasCosts = !hasDefaultCosts(model);
  const mayAbstain = model.classes.some(isAbstention);
  const space = view ? `, ${view.basis[0].length} dimensions` : "";
  const excess = `Excess ${hasCosts ? "cost" : "error"}${view ? " in this plane" : ""}`;
  return [
    { id: "error", label: `${hasCosts ? "Error" : "Bayes error"}${space}`, query: "bayes", field: "error" },
    hasCosts && { id: "risk", label: "Expected cost", query: "bayes", field: "risk" },
    mayAbstain && { id: "abstained", label: "Abstained", query: "bayes", field: "abstained" },
    view && { id: "plane-error", label: "Error in this plane", query: "plane", field: "error" },
    line && { id: "line-error", label: "Your line's error", query: "line", field: "error" },
    line && hasCosts && { id: "line-risk", label: "Your line's cost", query: "line", field: "risk" },
    line && { id: "excess", label: excess, query: "line", field: "excess_risk" },
  ].filter(Boolean);
}

/** Makes room for the scene's figures. The plot's size may follow, so this comes before any drawing. */
export function layOutReadouts(scene) {
  const readouts = readoutsOf(scene);
  keepChildren(byId("readouts"), readouts, () =>
    readouts.map(({ id, label }) =>
      html("div", { class: "readout" }, html("label", { for: id }, label), html("output", { id }), html("small", {})),
    ),
  );
}

export function drawReadouts(scene, queries) {
  for (const { id, query, field } of readoutsOf(scene)) {
    const { answer, isStale } = queries[query];
    const bound = answer?.risk.method === "sampled" && answer.risk[UNCERTAINTIES[field]];
    const output = byId(id);
    const text = answer ? formatFigure(answer.risk[field]) : "–";
    // A screen reader announces every write.
    if (output.textContent !== text) output.textContent = text;
    output.classList.toggle("stale", isStale && Boolean(answer));
    output.nextSibling.textContent = bound ? `± ${Number(bound.toPrecision(2))}` : "";
  }
}
