// The request that each route gets for a scene, whether the page sends it or copies it as a command.

import { frameOf } from "./frame.js";
import { looksAsOptions } from "./looks.js";
import { classNames, componentsOf } from "./model.js";
import { state } from "./state.js";
import { dot, minus, unit } from "./vectors.js";

const SAMPLES = { n: 200, seed: 0 }; // the seed is fixed, so that points move with their component
const CONTOUR_LEVELS = [0.25, 0.5, 0.75];
const CSS_DPI = 96;
const DOWNLOAD_ZOOM = 2; // pixels in a download for each on the screen
const LEAST_DOWNLOAD_PX = 480; // on the screen's scale: a phone's plot would leave no room for the legend

const classIndex = (scene) => (state.rocClass === null ? 1 : classNames(scene).indexOf(state.rocClass));
const inWindow = (scene) => ({ view: scene.view, bounds: frameOf(scene).bounds });

const OPTIONS = {
  boundary: inWindow,
  regions: inWindow,
  contours: (scene) => ({ ...inWindow(scene), class_index: classIndex(scene), levels: CONTOUR_LEVELS }),
  grid: inWindow,
  samples: ({ view }) => ({ view, ...SAMPLES }),
  posterior: (scene) => ({ view: scene.view, points: componentsOf(scene).map((one) => one.mean) }),
  risk: ({ view, line }) => (line ? { view, rule: ruleOf(line) } : {}),
  pairs: () => ({}),
  roc: (scene) => ({ view: scene.view, class_index: classIndex(scene) }),
  plot: plotOptions,
  model: () => ({}),
};

export const ROUTES = Object.keys(OPTIONS);

export const requestFor = (route, scene) => ({ model: scene.model, ...OPTIONS[route](scene) });

function plotOptions(scene) {
  const { width, height, hasOneScale } = frameOf(scene);
  const zoom = DOWNLOAD_ZOOM * Math.max(1, LEAST_DOWNLOAD_PX / Math.max(width, height));
  return {
    ...inWindow(scene),
    ...looksAsOptions(scene.looks),
    layers: ["regions", "boundary", "ellipses", "samples", "means"],
    ellipse_radius: 1,
    samples: SAMPLES,
    ...(scene.line && { rule: ruleOf(scene.line), rule_name: "your line" }),
    aspect: hasOneScale ? "equal" : "auto",
    width: Math.round(zoom * width),
    height: Math.round(zoom * height),
    dpi: DOWNLOAD_ZOOM * CSS_DPI,
  };
}

/** The linear rule that decides class 1 on the left of the way from `start` to `end`. */
function ruleOf([start, end]) {
  const [dx, dy] = unit(minus(end, start));
  const normal = [-dy, dx];
  return { coef: [normal], intercept: [-dot(normal, start)] };
}
