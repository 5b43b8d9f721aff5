// Changes, in place, to a model that /v1/model has spelled out.

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

export const defaultCost = (truth, decision) => Number(truth !== decision);

export function addComponent({ weights, means, covariances }, { mean, covariance }) {
  weights.push(sum(weights) / weights.length || 1);
  means.push(mean);
  covariances.push(covariance);
}

export function removeComponent({ weights, means, covariances }, index) {
  for (const list of [weights, means, covariances]) list.splice(index, 1);
}

export function addClass(model, component) {
  const index = model.classes.length;
  const added = { name: unusedName(model), prior: 0, weights: [], means: [], covariances: [] };
  addComponent(added, component);
  model.classes.push(added);
  model.costs = model.classes.map((_, truth) =>
    model.classes.map((_, decision) => model.costs[truth]?.[decision] ?? defaultCost(truth, decision)),
  );
  setPrior(model, index, 1 / (index + 1));
}

export function removeClass(model, index) {
  for (const list of [model.classes, ...model.costs, model.costs]) list.splice(index, 1);
  sharePrior(model.classes, 1);
}

export function setPrior({ classes }, index, prior) {
  classes[index].prior = prior;
  sharePrior(classes.filter((_, other) => other !== index), 1 - prior);
}

/** Keeps the classes' ratios, or makes them equal if all are 0. Twelve digits hide 1 − 0.7's last one. */
function sharePrior(classes, total) {
  const before = sum(classes.map((one) => one.prior));
  for (const one of classes) {
    one.prior = Number((total * (before ? one.prior / before : 1 / classes.length)).toPrecision(12));
  }
}

function unusedName({ classes }) {
  let number = classes.length;
  while (classes.some((one) => one.name === `class ${number}`)) number += 1;
  return `class ${number}`;
}
