// The map between the model's coordinates and the plot's pixels. SVG holds only float32, so everything
// is drawn in pixels: a model far from the origin would lose its digits in a transform.

const MOST_WIDENING = 4; // past this the features are taken to be in different units

const span = ([low, high]) => high - low;
const clamp = (value, high) => Math.min(Math.max(value, 0), high);

export class Frame {
  constructor(bounds, { width, height }) {
    Object.assign(this, { bounds, width, height });
    this.origin = [bounds.x[0], bounds.y[1]];
    this.scale = [width / span(bounds.x), -height / span(bounds.y)];
  }

  toPixel(point) {
    return point.map((value, axis) => (value - this.origin[axis]) * this.scale[axis]);
  }

  /** Rounded to the decimal place below a pixel, which keeps the JSON and the link short. */
  fromPixel(pixel) {
    return pixel.map((value, axis) => {
      const place = Math.floor(-Math.log10(Math.abs(this.scale[axis])));
      return Number(`${BigInt(Math.round((this.origin[axis] + value / this.scale[axis]) / 10 ** place))}e${place}`);
    });
  }

  covarianceToPixels(matrix) {
    return matrix.map((row, i) => row.map((value, j) => value * (this.scale[i] * this.scale[j])));
  }

  covarianceFromPixels(matrix) {
    return matrix.map((row, i) => row.map((value, j) => value / (this.scale[i] * this.scale[j])));
  }

  inside([x, y]) {
    return [clamp(x, this.width), clamp(y, this.height)];
  }
}

/** Widens one side so that circles look round in a plot of this size. */
export function roundBounds(bounds, { width, height }) {
  const ratio = (span(bounds.y) / height) * (width / span(bounds.x));
  const [axis, factor] = ratio > 1 ? ["x", ratio] : ["y", 1 / ratio];
  if (factor > MOST_WIDENING) return bounds;
  const [low, high] = bounds[axis];
  const margin = ((factor - 1) * (high - low)) / 2;
  return { ...bounds, [axis]: [low - margin, high + margin] };
}
