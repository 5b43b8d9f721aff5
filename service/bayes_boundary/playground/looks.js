// Each class's colour and marker. The page sends them to /v1/plot, so that a download looks like the screen.

import { svg } from "./dom.js";

// The colours and markers are those of /v1/plot, in its order.
const MAIN_COLOURS = {
  blue: "#0072b2",
  orange: "#e69f00",
  green: "#009e73",
  pink: "#cc79a7",
  grey: "#555555",
  red: "#d55e00",
  yellow: "#f0e442",
  purple: "#7f3fbf",
};
const MORE_COLOURS = ["#332288", "#999933", "#882255", "#44bb99", "#aa4499", "#117733", "#ee8866", "#aaaaaa"];
const PALETTE = [...Object.values(MAIN_COLOURS), ...MORE_COLOURS];
const NAMED_COLOURS = new Map(Object.entries({ ...MAIN_COLOURS, gray: MAIN_COLOURS.grey, abstain: MAIN_COLOURS.grey }));

// Paths of about unit radius. Their count is prime to the palette's, so pairs are slow to repeat.
const MARKERS = new Map([
  ["circle", "M-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0"],
  ["triangle", "M0-1.3L1.2 .85H-1.2z"],
  ["square", "M-.9-.9H.9V.9H-.9z"],
  ["diamond", "M0-1.25L1.25 0L0 1.25L-1.25 0z"],
  ["triangle-down", "M0 1.3L1.2-.85H-1.2z"],
  ["plus", "M-.4-1.2H.4V-.4H1.2V.4H.4V1.2H-.4V.4H-1.2V-.4H-.4z"],
  ["cross", "M0-.55L.6-1.15L1.15-.6L.55 0L1.15 .6L.6 1.15L0 .55L-.6 1.15L-1.15 .6L-.55 0L-1.15-.6L-.6-1.15z"],
  ["star", "M0-1.5L.4-.55L1.43-.46L.65 .21L.88 1.21L0 .68L-.88 1.21L-.65 .21L-1.43-.46L-.4-.55z"],
  ["triangle-left", "M-1.3 0L.85-1.2V1.2z"],
  ["triangle-right", "M1.3 0L-.85-1.2V1.2z"],
  ["thin-diamond", "M0-1.5L.9 0L0 1.5L-.9 0z"],
]);

export const looksByName = ({ model, looks }) => new Map(model.classes.map((one, label) => [one.name, looks[label]]));

/** A look for each name. Those in the map `kept` choose first, then those named after a colour, then the rest. */
export function looksFor(names, kept = new Map()) {
  const colours = names.map((name) => kept.get(name)?.colour);
  const markers = names.map((name) => kept.get(name)?.marker);
  for (const [label, name] of names.entries()) {
    const named = NAMED_COLOURS.get(name.toLowerCase());
    if (!colours.includes(named)) colours[label] ??= named;
  }
  for (const label of names.keys()) {
    colours[label] ??= leastUsed(PALETTE, colours);
    markers[label] ??= leastUsed([...MARKERS.keys()], markers);
  }
  return names.map((_, label) => ({ colour: colours[label], marker: markers[label] }));
}

function leastUsed(choices, used) {
  const counts = choices.map((choice) => used.filter((one) => one === choice).length);
  return choices[counts.indexOf(Math.min(...counts))];
}

/** The looks as /v1/plot and links spell them. */
export const looksAsOptions = (looks) => ({
  colors: looks.map((look) => look.colour),
  markers: looks.map((look) => look.marker),
});

/** The looks that a link or a request gives, by name. Any that the page cannot draw is left out. */
export function looksFromOptions(names, { colors, markers }) {
  const lookOf = (label) => ({
    colour: /^#[\da-f]{6}$/i.exec(colors?.[label])?.[0],
    marker: MARKERS.has(markers?.[label]) ? markers[label] : undefined,
  });
  return new Map(names.map((name, label) => [name, lookOf(label)]));
}

export const markerAt = (pixel, radius, { colour, marker }) =>
  svg("path", { d: MARKERS.get(marker), fill: colour, transform: `translate(${pixel}) scale(${radius})` });

export const swatch = (look) =>
  svg("svg", { class: "swatch", viewBox: "-1.5 -1.5 3 3", "aria-hidden": true }, markerAt([0, 0], 1, look));
