// "Beat this line": a straight rule between two classes, with a handle at each end and one between them.

import { byId, onClick, svg } from "./dom.js";
import { frameOf } from "./frame.js";
import { placeHandle } from "./gestures.js";
import { markerAt } from "./looks.js";
import { classNames, componentsOf, isAbstention } from "./model.js";
import { currentScene, record } from "./state.js";
import { along, angleOf, distance, midpoint, minus, plus, times, unit } from "./vectors.js";

const FIRST_TILT = Math.PI / 5; // off the perpendicular between the classes, which leaves something to beat
const FIRST_REACH_SHARE = 0.35; // of the plot's shorter side, from its centre to each end
const LEAST_LENGTH_PX = 40; // keeps the three handles apart
const SIDE_MARK_GAP_PX = 20;
const SIDE_MARK_RADIUS_PX = 4;

const buttons = [...byId("line-handles").children];

function setLine(line) {
  record({ ...currentScene(), line });
}

/** Shows the line's controls. They may move the plot, so this comes before any drawing. */
export function layOutLine({ model, line }) {
  const hasTwoClasses = model.classes.length === 2 && !model.classes.some(isAbstention);
  byId("toggle-line").disabled = !hasTwoClasses;
  byId("toggle-line").title = hasTwoClasses ? "" : "A line parts just two classes.";
  byId("toggle-line").ariaPressed = Boolean(line);
  byId("swap-sides").hidden = !line;
  for (const button of buttons) button.hidden = !line;
}

export function drawLine({ line, looks }, frame) {
  byId("line").replaceChildren();
  if (!line) return;
  const ends = line.map((point) => frame.toPixel(point));
  const middle = midpoint(...ends);
  const [dx, dy] = unit(minus(ends[1], ends[0]));
  const reach = times(frame.width + frame.height, [dx, dy]);
  const left = times(SIDE_MARK_GAP_PX, [dy, -dx]); // pixels count downwards
  const sideMarks = ends.flatMap((end) => [
    markerAt(minus(end, left), SIDE_MARK_RADIUS_PX, looks[0]),
    markerAt(plus(end, left), SIDE_MARK_RADIUS_PX, looks[1]),
  ]);
  const crossbars = ends.map((end) => `M${minus(end, left)}L${plus(end, left)}`);
  byId("line").append(
    svg("path", { class: "rule", d: `M${minus(middle, reach)}L${plus(middle, reach)}` }),
    svg("path", { class: "crossbars", d: crossbars.join("") }),
    ...sideMarks,
  );

  const turn = (end) => (scene, pixel) => {
    const inside = frame.inside(pixel);
    if (distance(inside, ends[1 - end]) < LEAST_LENGTH_PX) return scene;
    return { ...scene, line: line.with(end, frame.fromPixel(inside)) };
  };
  // The line keeps its slope, and stops when an end meets the plot's edge.
  const shift = (scene, pixel) => {
    const step = ends.reduce((allowed, end) => minus(frame.inside(plus(end, allowed)), end), minus(pixel, middle));
    const offset = minus(frame.fromPixel(plus(ends[0], step)), line[0]);
    return { ...scene, line: line.map((point) => plus(point, offset)) };
  };
  const remove = () => setLine(undefined);
  placeHandle(buttons[0], { pixel: ends[0], move: turn(0), remove });
  placeHandle(buttons[1], { pixel: middle, move: shift, remove });
  placeHandle(buttons[2], { pixel: ends[1], move: turn(1), remove });
}

/** A line through the plot's centre, with each class on the side that it mostly lies. */
function firstLine(scene) {
  const frame = frameOf(scene);
  const components = componentsOf(scene);
  const centroids = classNames(scene).map((name) => {
    const pixels = components.filter((one) => one.name === name).map((one) => frame.toPixel(one.mean));
    return times(1 / pixels.length, pixels.reduce(plus));
  });
  const heading = angleOf(minus(centroids[1], centroids[0])) + Math.PI / 2 + FIRST_TILT;
  const reach = times(FIRST_REACH_SHARE * frame.shorterSide, along(heading));
  return [minus(frame.centre, reach), plus(frame.centre, reach)].map((pixel) => frame.fromPixel(pixel));
}

// The middle handle lies where a finger is most likely to start a scroll, so like a mean it must be tapped first.
buttons[1].addEventListener("focus", () => buttons[1].classList.add("armed"));
buttons[1].addEventListener("blur", () => buttons[1].classList.remove("armed"));
onClick("toggle-line", () => setLine(currentScene().line ? undefined : firstLine(currentScene())));
onClick("swap-sides", () => setLine(currentScene().line.toReversed()));
