// The regions, boundary and samples that the service sent, drawn.

import { byId, svg } from "./dom.js";
import { frameOf } from "./frame.js";
import { markerAt } from "./looks.js";

const NARROW_PLOT_PX = 500; // below this the samples are drawn smaller

let drawn = {};

export function drawPicture(scene, { answer, isStale }) {
  const frame = frameOf(scene);
  byId("picture").classList.toggle("stale", isStale);
  if (drawn.answer === answer && drawn.frame === frame) return;
  drawn = { answer, frame };

  const pixelOf = (point) => frame.toPixel(point).map((value) => value.toFixed(2));
  const textOf = (point) => pixelOf(point).join(" ");
  const pathOf = (lines) => lines.map((line) => `M${line.map(textOf).join("L")}`).join("");
  const radius = frame.width < NARROW_PLOT_PX ? 2 : 3;
  const regions = answer?.regions.regions.map(({ class_index, polygons }) =>
    svg("path", { d: pathOf(polygons.flat()), fill: scene.looks[class_index].colour }),
  );
  const samples = answer?.samples.points.map((point, index) =>
    markerAt(pixelOf(point), radius, scene.looks[answer.samples.labels[index]]),
  );
  byId("regions").replaceChildren(...(regions ?? []));
  byId("samples").replaceChildren(...(samples ?? []));
  byId("boundary").setAttribute("d", pathOf(answer?.boundary.lines.map((line) => line.points) ?? []));
}
