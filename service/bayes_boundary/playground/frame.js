// The map between the model's coordinates and the plot's pixels. SVG holds only float32, so everything
// is drawn in pixels: a model far from the origin would lose its digits in a transform.

import { byId } from "./dom.js";
import { componentsOf } from "./model.js";
import { along, angleOf, distance } from "./vectors.js";

const MOST_SPAN_RATIO = 10; // past this the features are taken to be in different units

const span = ([low, high]) => high - low;
const clamp = (value, high) => Math.min(Math.max(value, 0), high);

class Frame {
  /** Holds `least`, with one side widened so that the axes share a scale. */
  constructor(least, { width, height }) {
    const ratio = span(least.x) / span(least.y);
    this.hasOneScale = Math.max(ratio, 1 / ratio) <= MOST_SPAN_RATIO;
    this.bounds = this.hasOneScale ? widened(least, width / height / ratio) : least;
    this.width = width;
    this.height = height;
    this.centre = [width / 2, height / 2];
    this.shorterSide = Math.min(width, height);
    this.origin = [this.bounds.x[0], this.bounds.y[1]];
    this.scale = [width / span(this.bounds.x), -height / span(this.bounds.y)];
  }

  toPixel(point) {
    return point.map((value, axis) => (value - this.origin[axis]) * this.scale[axis]);
  }

  /** Rounded to the decimal place below a pixel, which keeps the JSON and the link short. */
  fromPixel(pixel) {
    return pixel.map((value, axis) => {
      const place = Math.floor(-Math.log10(Math.abs(this.scale[axis])));
      const exact = this.origin[axis] + value / this.scale[axis];
      const digits = BigInt(Math.round(exact / 10 ** place)); // which, unlike a number, never prints an exponent
      return Number(`${digits}e${place}`);
    });
  }

  covarianceToPixels(matrix) {
    return matrix.map((row, i) => row.map((value, j) => value * this.scale[i] * this.scale[j]));
  }

  /** One entry serves both sides of the diagonal, which would otherwise round differently. */
  covarianceFromPixels(matrix) {
    const [[xx, xy], [, yy]] = matrix.map((row, i) => row.map((value, j) => value / this.scale[i] / this.scale[j]));
    return [
      [xx, xy],
      [xy, yy],
    ];
  }

  angleToPixels(angle) {
    return angleOf(along(angle).map((part, axis) => part * this.scale[axis]));
  }

  angleFromPixels(angle) {
    return angleOf(along(angle).map((part, axis) => part / this.scale[axis]));
  }

  /** The nearest pixel of the plot. */
  inside([x, y]) {
    return [clamp(x, this.width), clamp(y, this.height)];
  }

  /** How far a pixel lies outside the plot. */
  overshoot(pixel) {
    return distance(pixel, this.inside(pixel));
  }

  shows(point) {
    return this.overshoot(this.toPixel(point)) < 1;
  }
}

/** Widens x by `factor` if that is above 1, and otherwise y by its inverse. */
function widened(bounds, factor) {
  const axis = factor > 1 ? "x" : "y";
  const [low, high] = bounds[axis];
  const margin = ((Math.max(factor, 1 / factor) - 1) * (high - low)) / 2;
  return { ...bounds, [axis]: [low - margin, high + margin] };
}

export const boundsHolding = (bounds, points) =>
  points.reduce(
    ({ x, y }, [px, py]) => ({
      x: [Math.min(x[0], px), Math.max(x[1], px)],
      y: [Math.min(y[0], py), Math.max(y[1], py)],
    }),
    bounds,
  );

const frames = new WeakMap(); // by a scene's bounds, so that the window holds still through edits

/** The frame in which the plot shows a scene. A new one, after a resize, still holds every handle. */
export function frameOf(scene) {
  const size = byId("plot").getBoundingClientRect();
  const known = frames.get(scene.bounds);
  if (known && Math.abs(known.width - size.width) + Math.abs(known.height - size.height) < 0.5) return known;
  const means = componentsOf(scene).filter((one) => one.probability > 0).map((one) => one.mean);
  const frame = new Frame(boundsHolding(scene.bounds, [...means, ...(scene.line ?? [])]), size);
  frames.set(scene.bounds, frame);
  return frame;
}
