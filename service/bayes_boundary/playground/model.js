// Questions about a scene's model: its classes, its costs, and its components in the plane on show.

import { dot, sum } from "./vectors.js";

export const classNames = (scene) => scene.model.classes.map((one) => one.name);

export const classNamed = (scene, name) => scene.model.classes.find((one) => one.name === name);

/** Whether a class only stands for not deciding. Its one component is a placeholder, which is not shown. */
export const isAbstention = ({ name, prior }) => name === "abstain" && prior === 0;

export const defaultCost = (truth, decision) => Number(truth !== decision);

export const hasDefaultCosts = ({ costs }) =>
  costs.every((row, truth) => row.every((cost, decision) => cost === defaultCost(truth, decision)));

/** Each has its class's `name` and `look`, its `index` there, a `mean`, a `covariance` and its `probability`. */
export function componentsOf({ model, looks, view }) {
  return model.classes.flatMap(({ name, prior, weights, means, covariances }, label) => {
    if (isAbstention({ name, prior })) return [];
    const totalWeight = sum(weights);
    return means.map((mean, index) => ({
      name,
      index,
      look: looks[label],
      probability: (prior * weights[index]) / totalWeight,
      ...(view ? projected(view.basis, mean, covariances[index]) : { mean, covariance: covariances[index] }),
    }));
  });
}

/** With basis B, the mean is Bμ and the covariance is BΣBᵀ. */
function projected(basis, mean, covariance) {
  const images = basis.map((row) => covariance.map((column) => dot(row, column)));
  return {
    mean: basis.map((row) => dot(row, mean)),
    covariance: images.map((image) => basis.map((row) => dot(image, row))),
  };
}
