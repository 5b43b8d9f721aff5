// The address, whose fragment is URL-encoded JSON. People keep these links, so every earlier form must open.

import { looksAsOptions, looksFor } from "./looks.js";
import { classNames } from "./model.js";

const PAUSE_MS = 350; // Safari throws after 100 changes of address in 30 seconds
const MOST_LINK_CHARACTERS = 1_000_000; // Firefox opens no address over 1 MiB
const ESCAPES = /(%[\da-f]{2})+/gi;
const CUT_ESCAPE = /%[\da-f]?$/i;

let latest = null; // the scene that the address holds or is about to, if the page put it there
let isPending = false;
let pause = null;

/** The model alone or, if the scene has a line or looks of its own, the model with those beside it. */
export function linkText(scene) {
  const hasOwnLooks = JSON.stringify(scene.looks) !== JSON.stringify(looksFor(classNames(scene)));
  if (!hasOwnLooks && !scene.line) return JSON.stringify(scene.given);
  return JSON.stringify({ model: scene.given, ...(hasOwnLooks && looksAsOptions(scene.looks)), line: scene.line });
}

/** The link that holds `text`, or null if that is too long for one. */
export function linkTo(text) {
  const link = new URL(`#${encodeURIComponent(text)}`, location.href).href;
  return link.length <= MOST_LINK_CHARACTERS ? link : null;
}

/** The text that the address holds. Of a link cut inside an escape, it is what comes before the cut. */
export function readLink() {
  latest = null;
  isPending = false;
  const fragment = location.hash.slice(1);
  if (!fragment) return history.state ?? "";
  return fragment.replace(CUT_ESCAPE, "").replace(ESCAPES, decodeLeniently);
}

/** decodeURIComponent would throw on a character that was cut in two. */
function decodeLeniently(escapes) {
  const bytes = Uint8Array.from(escapes.split("%").slice(1), (hex) => parseInt(hex, 16));
  return new TextDecoder().decode(bytes);
}

/** The text that a reload must open, since the address may lag behind; or undefined if the address has it. */
export const latestLinkText = () => (latest ? linkText(latest) : undefined);

/** Puts the scene in the address: at once if that has been still, and otherwise after a pause. */
export function writeLink(scene) {
  latest = scene;
  isPending = true;
  if (pause === null) flush();
}

/** Leaves the present address in the browser's history, for Back to find. */
export function pushLink() {
  flush();
  history.pushState(history.state, "");
}

function flush() {
  clearTimeout(pause);
  pause = null;
  if (!isPending) return;
  isPending = false;
  pause = setTimeout(flush, PAUSE_MS);
  const text = linkText(latest);
  const link = linkTo(text);
  // The history entry itself holds what no address can.
  history.replaceState(link ? null : text, "", link ?? "#");
}
