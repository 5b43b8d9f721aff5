// The service's answers, drawn. One that is missing leaves its layer empty.

import { byId, svg } from "./dom.js";
import { defaultCost } from "./edits.js";
import { looksOf } from "./looks.js";

export function drawAnswers({ regions, boundary, samples }, frame) {
  const path = (lines) => lines.map((line) => `M${line.map((point) => pixelText(point, frame)).join("L")}`).join("");
  byId("regions").replaceChildren(...(regions ? regionPaths(regions, path) : []));
  byId("boundary").setAttribute("d", boundary ? path(boundary.lines.map((line) => line.points)) : "");
  byId("samples").replaceChildren(...(samples ? samplePaths(samples, frame) : []));
}

/** Under other costs than the default, the rule's error is not the Bayes error. */
export function showRisk(answer, { costs }) {
  const plain = costs.every((row, truth) => row.every((cost, decision) => cost === defaultCost(truth, decision)));
  byId("error-label").textContent = plain ? "Bayes error" : "Error";
  byId("risk-readout").hidden = plain;
  for (const key of ["error", "risk"]) byId(key).textContent = answer ? figure(answer[key]) : "–";
}

const figure = (value) => (value && Math.abs(value) < 1e-3 ? value.toExponential(2) : value.toPrecision(4));

const pixelText = (point, frame) => frame.toPixel(point).map((value) => value.toFixed(2)).join(" ");

function regionPaths({ classes, regions }, path) {
  const looks = looksOf(classes);
  return regions.map(({ class_index, polygons }) =>
    svg("path", { d: path(polygons.flat()), fill: looks[class_index].colour }),
  );
}

function samplePaths({ classes, points, labels }, frame) {
  const looks = looksOf(classes);
  const size = frame.width < 500 ? 2 : 3;
  return points.map((point, index) => {
    const { colour, marker } = looks[labels[index]];
    return svg("path", { d: marker, fill: colour, transform: `translate(${pixelText(point, frame)}) scale(${size})` });
  });
}
