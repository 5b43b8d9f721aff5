// The selected component as numbers: its mean, its two spreads, the first one's angle, and its weight.

import { removeSelected } from "./actions.js";
import { byId, onClick } from "./dom.js";
import { setCovariance, setMean, setWeight } from "./edits.js";
import { covarianceOf, ellipseOf } from "./ellipse.js";
import { requireShare, rounded, showNumber, watchNumber } from "./fields.js";
import { boundsHolding, frameOf } from "./frame.js";
import { classNamed } from "./model.js";
import { pastScenes, preferAngle, state } from "./state.js";
import { minus, plus, sum } from "./vectors.js";

const DEGREE = Math.PI / 180;
const ANGLE_DECIMALS = 1;
const SPREAD_RANGE = [1e-150, 1e150]; // a float64 guard: the variance is its square
const MARGIN_DEVIATIONS = 3; // around a mean that was typed outside the window

function selectedIn(scene) {
  const { name, index, angle } = state.selected;
  const { weights, means, covariances } = classNamed(scene, name);
  return {
    mean: means[index],
    covariance: covariances[index],
    ellipse: ellipseOf(covariances[index], angle),
    weight: weights[index] / sum(weights),
  };
}

const meanField = (axis) => ({
  read: ({ mean, covariance }) => rounded(mean[axis], Math.sqrt(covariance[axis][axis])),
  write(scene, value) {
    const { mean, covariance } = selectedIn(scene);
    const moved = mean.with(axis, value);
    const edited = setMean(scene, state.selected, moved);
    if (frameOf(scene).shows(moved)) return edited;
    const margin = covariance.map((row, i) => MARGIN_DEVIATIONS * Math.sqrt(row[i]));
    return { ...edited, bounds: boundsHolding(scene.bounds, [minus(moved, margin), plus(moved, margin)]) };
  },
});

const spreadField = (axis) => ({
  read: ({ ellipse }) => rounded(ellipse.radii[axis]),
  write(scene, value) {
    const [least, most] = SPREAD_RANGE;
    if (value < least || value > most) throw new RangeError(`Type a standard deviation from ${least} to ${most}.`);
    const { angle, radii } = selectedIn(scene).ellipse;
    return withEllipse(scene, { angle, radii: radii.with(axis, value) });
  },
});

function withEllipse(scene, ellipse) {
  preferAngle(ellipse.angle);
  return setCovariance(scene, state.selected, covarianceOf(ellipse));
}

const FIELDS = {
  "mean-x": meanField(0),
  "mean-y": meanField(1),
  "spread-first": spreadField(0),
  "spread-second": spreadField(1),
  angle: {
    read: ({ ellipse }) => Number((ellipse.angle / DEGREE).toFixed(ANGLE_DECIMALS)),
    write: (scene, value) => withEllipse(scene, { ...selectedIn(scene).ellipse, angle: (value % 360) * DEGREE }),
  },
  weight: {
    read: ({ weight }) => rounded(weight),
    write: (scene, value) => setWeight(scene, state.selected, requireShare(value), pastScenes()),
  },
};

export function drawSelection(scene) {
  const { selected } = state;
  const component = selected && selectedIn(scene);
  const hasSiblings = selected && classNamed(scene, selected.name).means.length > 1;
  byId("selection").disabled = !selected;
  const title = selected ? `Component ${selected.index} of ${selected.name}` : "No component selected";
  byId("selection-title").textContent = title;
  byId("remove-component").disabled = !hasSiblings;
  byId("weight").disabled = !hasSiblings;
  for (const [id, { read }] of Object.entries(FIELDS)) showNumber(byId(id), component && read(component));
}

for (const [id, { write }] of Object.entries(FIELDS)) watchNumber(byId(id), write);
onClick("remove-component", removeSelected);
