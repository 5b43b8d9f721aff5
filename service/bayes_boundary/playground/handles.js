// The components on the plot: an ellipse and a handle for each, and two grips for the selected one.
// Handles are HTML buttons, since Safari ignores touch-action on SVG shapes.

import { removeSelected } from "./actions.js";
import { byId, html, keepChildren, svg } from "./dom.js";
import { setCovariance, setMean } from "./edits.js";
import { covarianceOf, direction, ellipseOf, pulled } from "./ellipse.js";
import { placeHandle } from "./gestures.js";
import { markerAt, swatch } from "./looks.js";
import { componentsOf } from "./model.js";
import { preferAngle, select, state } from "./state.js";
import { minus, plus, times } from "./vectors.js";

const GRIP_GAP_PX = 22; // beyond the ellipse, so that a tiny one's grips do not cover its mean
const LEAST_RADIUS_PX = 2;
const FIXED_MEAN_RADIUS_PX = 5;

const layer = byId("means");
const grips = ["first", "second"].map((nth) =>
  html("button", { class: "grip armed", "aria-label": `Reshape along the ${nth} axis` }),
);
const gripSides = [1, 1]; // for each axis, 1 or −1: the end that holds its grip

const isSelected = ({ name, index }) => name === state.selected?.name && index === state.selected.index;

export function drawComponents(scene, frame) {
  const components = componentsOf(scene).map((component) => {
    const near = isSelected(component) ? frame.angleToPixels(state.selected.angle) : 0;
    const ellipse = ellipseOf(frame.covarianceToPixels(component.covariance), near);
    return { ...component, ellipse, centre: frame.toPixel(component.mean) };
  });
  // A point of the plane does not fix a mean of more dimensions, so a view has no handles.
  const marks = scene.view
    ? components.map(({ centre, look }) => markerAt(centre, FIXED_MEAN_RADIUS_PX, look))
    : [];
  const spokes = placeHandles(scene.view ? [] : components, frame);
  byId("ellipses").replaceChildren(...components.map(outlineOf), ...spokes);
  byId("fixed-means").replaceChildren(...marks);
}

/** Returns the spokes from the selected mean to its grips. */
function placeHandles(components, frame) {
  keepChildren(layer, components.map(({ name, look }) => [name, look]), () => components.map(meanButton));
  const buttons = layer.querySelectorAll(".mean");
  for (const [place, component] of components.entries()) {
    buttons[place].classList.toggle("armed", isSelected(component));
    placeHandle(buttons[place], {
      pixel: component.centre,
      move: (scene, pixel) => setMean(scene, component, frame.fromPixel(frame.inside(pixel))),
      select: () => select(component.name, component.index),
      remove: removeSelected,
    });
  }
  const place = components.findIndex(isSelected);
  if (place < 0) {
    for (const grip of grips) grip.remove();
    return [];
  }
  // Tab goes from a mean to its grips.
  if (buttons[place].nextSibling !== grips[0]) buttons[place].after(...grips);
  return [0, 1].map((axis) => placeGrip(axis, components[place], frame));
}

const meanButton = ({ name, index, look }) =>
  html("button", { class: "mean", "aria-label": `Mean ${index} of ${name}` }, swatch(look));

function outlineOf(component) {
  const { centre, ellipse, look } = component;
  return svg("ellipse", {
    rx: ellipse.radii[0],
    ry: ellipse.radii[1],
    color: look.colour,
    class: isSelected(component) ? "selected" : "",
    transform: `translate(${centre}) rotate(${(ellipse.angle * 180) / Math.PI})`,
  });
}

/** Returns the spoke from the centre to the grip. */
function placeGrip(axis, component, frame) {
  const { centre, ellipse } = component;
  const reach = times(ellipse.radii[axis] + GRIP_GAP_PX, direction(ellipse.angle, axis));
  const endAt = (side) => plus(centre, times(side, reach));
  // A grip that left the plot would be pushed back over its mean, so it goes to the axis's other end.
  const isHeld = state.gesture && document.activeElement === grips[axis];
  const otherEndFitsBetter = frame.overshoot(endAt(-gripSides[axis])) < frame.overshoot(endAt(gripSides[axis]));
  if (otherEndFitsBetter && !isHeld) gripSides[axis] *= -1;

  const move = (scene, pixel) => {
    const arm = times(gripSides[axis], minus(pixel, centre));
    const next = pulled(ellipse, axis, arm, Math.max(Math.hypot(...arm) - GRIP_GAP_PX, LEAST_RADIUS_PX));
    preferAngle(frame.angleFromPixels(next.angle));
    return setCovariance(scene, component, frame.covarianceFromPixels(covarianceOf(next)));
  };
  const pixel = endAt(gripSides[axis]);
  const shown = frame.inside(pixel);
  placeHandle(grips[axis], { pixel, move, remove: removeSelected }, shown);
  return svg("path", { d: `M${centre}L${shown}` });
}
