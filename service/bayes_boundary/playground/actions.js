// Adding and removing components and classes, with the selection and the focus that follow.

import { byId } from "./dom.js";
import * as edits from "./edits.js";
import { covarianceOf } from "./ellipse.js";
import { frameOf } from "./frame.js";
import { classNamed, classNames, componentsOf } from "./model.js";
import { currentScene, record, select, state } from "./state.js";
import { along, distance, plus, times } from "./vectors.js";

const NEW_RADIUS_SHARE = 1 / 14; // of the plot's shorter side
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const PLACES_TRIED = 200;

export function addComponent(name) {
  const scene = currentScene();
  record(edits.addComponent(scene, name, newComponent(scene)));
  focusLastComponent(name);
}

export function removeSelected() {
  const scene = currentScene();
  const { name } = state.selected;
  if (classNamed(scene, name).means.length === 1) return;
  record(edits.removeComponent(scene, state.selected));
  focusLastComponent(name);
}

export function addClass() {
  const scene = currentScene();
  record(edits.addClass(scene, newComponent(scene)));
  focusLastComponent(classNames(currentScene()).at(-1));
}

export function removeClass(name) {
  record(edits.removeClass(currentScene(), name));
  byId("add-class").focus({ preventScroll: true });
}

function focusLastComponent(name) {
  select(name, classNamed(currentScene(), name).means.length - 1);
  document.querySelector(".mean.armed").focus({ preventScroll: true });
}

/** A round component at the first free place on a spiral from the plot's centre, or else at the least crowded. */
function newComponent(scene) {
  const frame = frameOf(scene);
  const radius = NEW_RADIUS_SHARE * frame.shorterSide;
  const taken = componentsOf(scene).map(({ mean }) => frame.toPixel(mean));
  const places = Array.from({ length: PLACES_TRIED }, (_, turn) => {
    const reach = (frame.shorterSide / 2 - radius) * Math.sqrt(turn / PLACES_TRIED);
    return plus(frame.centre, times(reach, along(turn * GOLDEN_ANGLE)));
  });
  const roomAt = (place) => taken.reduce((room, other) => Math.min(room, distance(place, other)), 2 * radius);
  const rooms = places.map(roomAt);
  return {
    mean: frame.fromPixel(places[rooms.indexOf(Math.max(...rooms))]),
    covariance: frame.covarianceFromPixels(covarianceOf({ angle: 0, radii: [radius, radius] })),
  };
}
