// The fragment is the model's JSON, URL-encoded. People keep these links, so the format cannot change.

import { coalesce } from "./coalesce.js";

const PAUSE_MS = 350; // Safari throws after 100 changes of address in 30 seconds

let pending = null;

export const linkTo = (model) => new URL(`#${encodeURIComponent(JSON.stringify(model))}`, location.href).href;

/** The text in the fragment. A link cut inside an escape comes back undecoded, to be refused as JSON. */
export function readLink() {
  pending = null;
  const fragment = location.hash.slice(1);
  try {
    return decodeURIComponent(fragment);
  } catch {
    return fragment;
  }
}

export function writeLink(model) {
  pending = model;
  flush();
}

const flush = coalesce(async () => {
  if (!pending) return;
  history.replaceState(null, "", linkTo(pending));
  await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
});
