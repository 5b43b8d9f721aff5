// Each class's colour and marker, which for the first eight classes are those of /v1/plot.
// The palette is Okabe and Ito's, which colour-blind readers can tell apart.

import { svg } from "./dom.js";

const NAMED = new Map([["blue", "#0072B2"], ["orange", "#E69F00"], ["red", "#D55E00"]]);
const PALETTE = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#555555"];
const GOLDEN_DEGREES = 137.5;

// Paths of about unit radius. Their count is prime to the palette's, so pairs are slow to repeat.
const MARKERS = [
  "M-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0", // circle
  "M0-1.3L1.2 .85H-1.2z", // triangle
  "M-.9-.9H.9V.9H-.9z", // square
  "M0-1.25L1.25 0L0 1.25L-1.25 0z", // diamond
  "M0 1.3L1.2-.85H-1.2z", // triangle, down
  "M-.4-1.2H.4V-.4H1.2V.4H.4V1.2H-.4V.4H-1.2V-.4H-.4z", // plus
  "M0-.55L.6-1.15L1.15-.6L.55 0L1.15 .6L.6 1.15L0 .55L-.6 1.15L-1.15 .6L-.55 0L-1.15-.6L-.6-1.15z", // cross
  "M0-1.5L.4-.55L1.43-.46L.65 .21L.88 1.21L0 .68L-.88 1.21L-.65 .21L-1.43-.46L-.4-.55z", // star
  "M-1.3 0L.85-1.2V1.2z", // triangle, left
];

const usualColour = (index) => PALETTE[index] ?? `hsl(${(index * GOLDEN_DEGREES) % 360} 60% 32%)`;

/** Named classes choose first. The rest keep their index's colour or, if it is taken, get one left spare. */
export function looksOf(names) {
  const words = names.map((name) => name.toLowerCase());
  const chosen = words.map((word, index) => words.indexOf(word) === index && NAMED.get(word));
  const usual = names.map((_, index) => usualColour(index));
  const spares = usual.filter((colour, index) => chosen[index] && !chosen.includes(colour));
  return usual.map((colour, index) => ({
    colour: chosen[index] || (chosen.includes(colour) ? spares.shift() : colour),
    marker: MARKERS[index % MARKERS.length],
  }));
}

export const swatch = ({ colour, marker }) =>
  svg("svg", { class: "swatch", viewBox: "-1.5 -1.5 3 3", "aria-hidden": true }, svg("path", { d: marker, fill: colour }));
