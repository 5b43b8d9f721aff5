// An ellipse, in pixels, is the `angle` of its first axis and its two `radii`.

const QUARTER = Math.PI / 2;

/** Four angles describe one ellipse. Taking the one nearest `near` stops its grips from swapping. */
export function ellipseOf([[xx, xy], [, yy]], near = 0) {
  const isCircle = Math.hypot(2 * xy, xx - yy) < 1e-9 * (xx + yy);
  const major = isCircle ? near : Math.atan2(2 * xy, xx - yy) / 2;
  const angle = major + QUARTER * Math.round((near - major) / QUARTER);
  const radii = [0, 1].map((axis) => {
    const [x, y] = direction(angle, axis);
    return Math.sqrt(Math.max(xx * x * x + 2 * xy * x * y + yy * y * y, 0));
  });
  return { angle, radii };
}

export function covarianceOf({ angle, radii: [first, second] }) {
  const [x, y] = direction(angle, 0);
  const [a, b] = [first ** 2, second ** 2];
  const xy = (a - b) * x * y;
  return [
    [a * x * x + b * y * y, xy],
    [xy, a * y * y + b * x * x],
  ];
}

export const direction = (angle, axis) => [Math.cos(angle - axis * QUARTER), Math.sin(angle - axis * QUARTER)];

/** The ellipse turned so that one axis points along [x, y], with a new radius on that axis. */
export const pulled = ({ radii }, axis, [x, y], radius) => ({
  angle: Math.atan2(y, x) + axis * QUARTER,
  radii: radii.map((old, index) => (index === axis ? radius : old)),
});
