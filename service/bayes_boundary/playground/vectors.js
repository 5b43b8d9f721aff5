// Arithmetic on vectors, which are arrays of numbers.

export const plus = (a, b) => a.map((value, axis) => value + b[axis]);

export const minus = (a, b) => a.map((value, axis) => value - b[axis]);

export const times = (factor, vector) => vector.map((value) => factor * value);

export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

export const dot = (a, b) => sum(a.map((value, axis) => value * b[axis]));

export const distance = (a, b) => Math.hypot(...minus(a, b));

export const midpoint = (a, b) => times(0.5, plus(a, b));

export const unit = (vector) => times(1 / Math.hypot(...vector), vector);

export const along = (angle) => [Math.cos(angle), Math.sin(angle)];

export const angleOf = ([x, y]) => Math.atan2(y, x);
