// The buttons that replace the model with a ready-made one.

import { get } from "./api.js";
import { byId, html, keepChildren } from "./dom.js";
import { openPreset } from "./opening.js";
import { currentScene } from "./state.js";

const TWO_GAUSSIANS = {
  name: "two Gaussians",
  description: "One round Gaussian a class, two standard deviations apart. The best boundary is a straight line.",
  model: {
    classes: [
      { name: "blue", means: [[-1, 0]], covariances: 1 },
      { name: "orange", means: [[1, 0]], covariances: 1 },
    ],
  },
};

const presets = [TWO_GAUSSIANS];

export async function loadPresets() {
  const answer = await get("v1/presets");
  presets.push(...answer.presets.map(({ name, description }) => ({ name, description, model: { preset: name } })));
  drawPresets(currentScene());
}

function presetButton({ name, model }) {
  const button = html("button", {}, name);
  button.addEventListener("click", () => openPreset(model));
  return button;
}

export function drawPresets(scene) {
  const given = scene?.given;
  const isTwoGaussians = JSON.stringify(given) === JSON.stringify(TWO_GAUSSIANS.model);
  const current = isTwoGaussians ? TWO_GAUSSIANS : presets.find(({ name }) => name === given?.preset);
  keepChildren(byId("presets"), presets.length, () => presets.map(presetButton));
  for (const [index, preset] of presets.entries()) byId("presets").children[index].ariaPressed = preset === current;
  byId("preset-note").textContent = current?.description ?? "A preset replaces the model. Undo brings it back.";
}
