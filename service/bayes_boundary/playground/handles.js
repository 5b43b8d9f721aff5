// The components on the plot: an ellipse and a handle for each, and two grips for the selected one.
// Handles are HTML buttons, since Safari ignores touch-action on SVG shapes.

import { byId, html, keepChildren, svg } from "./dom.js";
import { covarianceOf, direction, ellipseOf, pulled } from "./ellipse.js";
import { watchGestures } from "./gestures.js";
import { looksOf, swatch } from "./looks.js";

const GRIP_GAP_PX = 22; // beyond the ellipse, so that a tiny one's grips do not cover its mean
const LEAST_RADIUS_PX = 2;

const layer = byId("handles");
const grips = ["first", "second"].map((nth) =>
  html("button", { class: "grip", "aria-label": `Reshape along the ${nth} axis` }),
);
const targets = new WeakMap(); // from a button to its pixel, and what moving it does
let gripAngle = 0;

/** `actions` has `select`, `edit`, `grab` and `removeSelected`. */
export function watchHandles(actions) {
  watchGestures(layer, {
    positionOf: (button) => targets.get(button).pixel,
    grab: actions.grab,
    move: (button, pixel) => actions.edit(() => targets.get(button).move(pixel)),
    remove: actions.removeSelected,
  });
  layer.addEventListener("focusin", ({ target }) => {
    const { component } = targets.get(target);
    if (component) actions.select(component);
  });
}

export function focusSelected() {
  layer.querySelector(".selected").focus({ preventScroll: true });
}

export function drawHandles({ classes }, selected, frame) {
  const looks = looksOf(classes.map((one) => one.name));
  const components = classes.flatMap((owner, label) => owner.means.map((_, index) => ({ owner, index, look: looks[label] })));
  keepChildren(layer, classes.map((one) => [one.name, one.means.length]), () => components.map(meanButton));
  const buttons = layer.querySelectorAll(".mean");
  if (!selected) letGo();

  const shapes = components.flatMap(({ owner, index, look }, place) => {
    const isSelected = owner === selected?.owner && index === selected.index;
    const centre = frame.toPixel(owner.means[index]);
    const ellipse = ellipseOf(frame.covarianceToPixels(owner.covariances[index]), gripAngle);
    const move = (pixel) => (owner.means[index] = frame.fromPixel(frame.inside(pixel)));
    put(buttons[place], centre, { pixel: centre, move, component: { owner, index } });
    buttons[place].classList.toggle("selected", isSelected);
    const outline = ellipseShape(centre, ellipse, look.colour, isSelected);
    if (!isSelected) return [outline];
    // Tab goes from a mean to its grips.
    if (buttons[place].nextSibling !== grips[0]) buttons[place].after(...grips);
    return [outline, ...grips.map((_, axis) => placeGrip(axis, centre, ellipse, selected, frame))];
  });
  byId("ellipses").replaceChildren(...shapes);
}

function letGo() {
  layer.querySelector(":focus")?.blur();
  for (const grip of grips) grip.remove();
}

const meanButton = ({ owner, index, look }) =>
  html("button", { class: "mean", "aria-label": `Mean ${index} of ${owner.name}` }, swatch(look));

const ellipseShape = (centre, { angle, radii: [rx, ry] }, color, isSelected) =>
  svg("ellipse", {
    rx,
    ry,
    color,
    class: isSelected ? "selected" : "",
    transform: `translate(${centre}) rotate(${(angle * 180) / Math.PI})`,
  });

/** Returns the spoke from the centre to the grip. */
function placeGrip(axis, centre, ellipse, { owner, index }, frame) {
  const reach = ellipse.radii[axis] + GRIP_GAP_PX;
  const pixel = direction(ellipse.angle, axis).map((part, i) => centre[i] + reach * part);
  const move = (to) => {
    const arm = to.map((value, i) => value - centre[i]);
    const next = pulled(ellipse, axis, arm, Math.max(Math.hypot(...arm) - GRIP_GAP_PX, LEAST_RADIUS_PX));
    gripAngle = next.angle;
    owner.covariances[index] = frame.covarianceFromPixels(covarianceOf(next));
  };
  const shown = frame.inside(pixel);
  put(grips[axis], shown, { pixel, move });
  return svg("path", { d: `M${centre}L${shown}` });
}

function put(button, [x, y], target) {
  button.style.translate = `${x}px ${y}px`;
  targets.set(button, target);
}
