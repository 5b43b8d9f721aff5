// Edits. Each takes a scene and returns a new one. A component is given by its class's `name` and its `index`.

import { looksByName, looksFor } from "./looks.js";
import { classNamed, classNames, defaultCost, isAbstention } from "./model.js";
import { sum } from "./vectors.js";

const SHARE_DIGITS = 12; // hides the rounding of 1 − 0.7

export const setMean = (scene, { name, index }, mean) =>
  withClass(scene, name, ({ means }) => ({ means: means.with(index, mean) }));

export const setCovariance = (scene, { name, index }, covariance) =>
  withClass(scene, name, ({ covariances }) => ({ covariances: covariances.with(index, covariance) }));

/** The other components share the rest, in the latest ratio that they had in the `past` scenes. */
export function setWeight(scene, { name, index }, weight, past) {
  const count = classNamed(scene, name).weights.length;
  const earlier = past.map((one) => classNamed(one, name)?.weights).filter((weights) => weights?.length === count);
  return withClass(scene, name, () => ({ weights: withShare(earlier, index, weight) }));
}

/** The other classes share the rest, in the latest ratio that they had in the `past` scenes. */
export function setPrior(scene, name, prior, past) {
  const names = classNames(scene);
  const earlier = past.map((one) => names.map((other) => classNamed(one, other)?.prior ?? 0));
  const equal = scene.model.classes.map((one) => Number(!isAbstention(one)));
  const priors = withShare([equal, ...earlier], names.indexOf(name), prior);
  return withModel(scene, { classes: withPriors(scene.model.classes, priors) });
}

export const addComponent = (scene, name, { mean, covariance }) =>
  withClass(scene, name, ({ weights, means, covariances }) => ({
    weights: withShare([[...weights, 0]], weights.length, 1 / (weights.length + 1)),
    means: [...means, mean],
    covariances: [...covariances, covariance],
  }));

export const removeComponent = (scene, { name, index }) =>
  withClass(scene, name, ({ weights, means, covariances }) => ({
    weights: scaledTo(1, weights.toSpliced(index, 1)),
    means: means.toSpliced(index, 1),
    covariances: covariances.toSpliced(index, 1),
  }));

export function addClass(scene, { mean, covariance }) {
  const added = { name: unusedName(scene), prior: 0, weights: [1], means: [mean], covariances: [covariance] };
  const classes = [...scene.model.classes, added];
  const known = scene.model.costs;
  const newCost = (truth, decision) =>
    isAbstention(classes[decision]) ? known[0][decision] : defaultCost(truth, decision);
  const costs = classes.map((_, truth) =>
    classes.map((_, decision) => known[truth]?.[decision] ?? newCost(truth, decision)),
  );
  const priors = withShare([classes.map((one) => one.prior)], classes.length - 1, 1 / classes.length);
  return withClasses(scene, withPriors(classes, priors), costs);
}

export function removeClass(scene, name) {
  const label = classNames(scene).indexOf(name);
  const classes = scene.model.classes.toSpliced(label, 1);
  const costs = scene.model.costs.toSpliced(label, 1).map((row) => row.toSpliced(label, 1));
  const priors = scaledTo(1, classes.map((one) => one.prior));
  return withClasses(scene, withPriors(classes, priors), costs);
}

function withModel(scene, changes) {
  const model = { ...scene.model, ...changes };
  return { ...scene, model, given: model };
}

function withClass(scene, name, change) {
  const classes = scene.model.classes.map((one) => (one.name === name ? { ...one, ...change(one) } : one));
  return withModel(scene, { classes });
}

/** The classes that stay keep their looks. A line goes, since it parts just two classes. */
function withClasses(scene, classes, costs) {
  const looks = looksFor(classes.map((one) => one.name), looksByName(scene));
  return { ...withModel(scene, { classes, costs }), looks, line: undefined };
}

const withPriors = (classes, priors) => classes.map((one, label) => ({ ...one, prior: priors[label] }));

/** Shares that sum to 1, with `share` at `index`. The rest follow the last of `earlier` where they are not all 0. */
function withShare(earlier, index, share) {
  const others = earlier.map((shares) => shares.toSpliced(index, 1));
  const ratio = others.findLast((shares) => sum(shares) > 0) ?? others.at(-1);
  return scaledTo(1 - share, ratio).toSpliced(index, 0, share);
}

/** Keeps the shares' ratio, or makes them equal if all are 0. */
function scaledTo(total, shares) {
  const before = sum(shares);
  const fractions = shares.map((share) => (before ? share / before : 1 / shares.length));
  return fractions.map((fraction) => Number((total * fraction).toPrecision(SHARE_DIGITS)));
}

function unusedName(scene) {
  let number = scene.model.classes.length;
  while (classNamed(scene, `class ${number}`)) number += 1;
  return `class ${number}`;
}
