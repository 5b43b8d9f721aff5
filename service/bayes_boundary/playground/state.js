// The page's state, and the only functions that change it.
//
// A scene is all that Undo restores. It is never changed in place, so history is a list of scenes.
//   model     the model, spelled out by /v1/model
//   given     the model as its link holds it: a preset stays a preset until it is edited
//   looks     each class's `colour` and `marker`
//   view      the plane that shows a model of more than two dimensions; otherwise undefined
//   features  the names of the two axes
//   bounds    the least window to show
//   line      two points on the user's straight rule, with class 1 on the left; or undefined

import { classNamed, classNames } from "./model.js";

export const state = {
  scenes: [],
  position: -1, // of the present in `scenes`; those after it can be redone
  gesture: null, // a drag or a held key, whose `scene` joins the history only when it ends
  selected: null, // a component: its class's `name`, its `index` there, and its first axis's `angle`
  rocClass: null, // the name of the class whose ROC curve is on show
};

const listeners = [];

export const onChange = (listener) => listeners.push(listener);

/** The scene on show, which is undefined until a model has opened. */
export const currentScene = () => state.gesture?.scene ?? state.scenes[state.position];

/** The scenes up to the present, without the gesture that is under way. */
export const pastScenes = () => state.scenes.slice(0, state.position + 1);

/** Shows `scene` as one step that Undo takes back. */
export function record(scene) {
  keepGesture();
  append(scene);
  announce();
}

/** Undoes a step if `steps` is −1, and redoes one if it is 1. */
export function travel(steps) {
  keepGesture();
  if (state.scenes[state.position + steps]) state.position += steps;
  announce();
}

/** Returns a function that shows the gesture's latest scene, until anything ends the gesture. */
export function beginGesture() {
  keepGesture();
  const gesture = { scene: currentScene() };
  state.gesture = gesture;
  return (change) => {
    if (state.gesture === gesture) gesture.scene = change(gesture.scene);
    announce();
  };
}

export function endGesture() {
  keepGesture();
  announce();
}

export function cancelGesture() {
  state.gesture = null;
  announce();
}

export function select(name, index) {
  if (state.selected?.name === name && state.selected.index === index) return;
  state.selected = { name, index, angle: 0 };
  announce();
}

export function deselect() {
  state.selected = null;
  announce();
}

/** Four angles describe one ellipse. The selected one is described by the nearest to this, in radians. */
export function preferAngle(angle) {
  state.selected.angle = angle;
}

export function showRoc(name) {
  state.rocClass = name;
  announce();
}

function keepGesture() {
  if (state.gesture) append(state.gesture.scene);
  state.gesture = null;
}

function append(scene) {
  if (JSON.stringify(scene) === JSON.stringify(state.scenes[state.position])) return;
  state.scenes = [...pastScenes(), scene];
  state.position += 1;
}

function announce() {
  const scene = currentScene();
  if (!scene) return;
  const { selected, rocClass } = state;
  if (selected && (scene.view || !classNamed(scene, selected.name)?.means[selected.index])) state.selected = null;
  if (rocClass !== null && !classNamed(scene, rocClass)) state.rocClass = classNames(scene)[1];
  for (const listener of listeners) listener(scene);
}
