// From the text of a model, or of a whole request, to a scene. The service reads the text as it was typed,
// since JSON.parse would silently drop a repeated key.

import { get, post, postText } from "./api.js";
import { looksFor, looksFromOptions } from "./looks.js";
import { sum } from "./vectors.js";

const MODEL_PREFIX = '{"model":';
const LINK_KEYS = ["colors", "markers", "line"];
const PLACE = / at line (\d+) column (\d+)/;

/** Text that is not JSON, with the `index` of the character at which it breaks. */
export class SyntaxFault extends Error {
  constructor(message, index) {
    super(message);
    this.index = index;
  }
}

/** The scene that the text describes. Its classes take the looks that the text gives, or else those in `kept`. */
export async function sceneFrom(text, signal, kept) {
  const { model, request } = await spellOut(text, signal);
  const names = model.classes.map((one) => one.name);
  const dimension = model.classes[0].means[0].length;
  if (dimension === 1) {
    throw new Error("This model has 1 dimension, and the page draws a plane. Send it to /v1/thresholds or /v1/plot.");
  }
  const view = dimension > 2 ? { basis: "auto" } : undefined;
  return {
    model,
    given: "bayes_error" in request ? model : request.model,
    looks: looksFor(names, request.colors || request.markers ? looksFromOptions(names, request) : kept),
    ...(await fittedWindow(model, view, signal)),
    line: names.length === 2 && isLine(request.line) ? request.line : undefined,
  };
}

/** Every route has the same default window, and the smallest grid is the cheapest way to learn it. */
export async function fittedWindow(model, view, signal) {
  const grid = await post("grid", { model, view, size: 2 }, signal);
  return {
    view: view && { basis: grid.view.basis },
    features: grid.features,
    bounds: grid.bounds,
  };
}

/** The spelled-out `model`, and the text as a `request`. */
async function spellOut(text, signal) {
  const value = parsed(text);
  if (value === undefined) return refuse(text, signal);
  if (value?.model !== undefined) return { request: value, model: await modelOfRequest(value, text, signal) };
  return { request: { model: value }, model: await postModel(text, MODEL_PREFIX, signal) };
}

/** Rejects with the service's account of text that is not JSON. It reads NaN and Infinity, and points at them. */
async function refuse(text, signal) {
  try {
    await postModel(text, "", signal);
  } catch (refusal) {
    if (refusal.status !== 422 || text.includes('"model"')) throw refusal;
  }
  await postModel(text, MODEL_PREFIX, signal);
  throw new Error("This is not JSON.");
}

/** The options of other routes are passed over. Any other key beside `model` is refused. */
async function modelOfRequest(request, text, signal) {
  const without = (keys) => Object.fromEntries(Object.entries(request).filter(([key]) => !keys.includes(key)));
  // Text that JSON.stringify would write, as the page's own links are, has no repeated key.
  const body = JSON.stringify(request) === text ? JSON.stringify(without(LINK_KEYS)) : text;
  try {
    return await postModel(body, "", signal);
  } catch (refusal) {
    if (refusal.status !== 422) throw refusal;
    return post("model", without(await keysOfOtherRoutes()), signal);
  }
}

async function postModel(text, prefix, signal) {
  const body = prefix ? `${prefix}${text}}` : text;
  try {
    return await postText("model", body, signal);
  } catch (refusal) {
    const place = refusal.status === 400 && PLACE.exec(refusal.message);
    if (!place) throw refusal;
    const index = indexAt(body, Number(place[1]), Number(place[2])) - prefix.length;
    throw new SyntaxFault(refusal.message.replace(PLACE, ""), index);
  }
}

/** The index of the character at a line and a column, which count from 1. The column counts UTF-8 bytes. */
function indexAt(text, line, column) {
  const lines = text.split("\n");
  const lineStart = sum(lines.slice(0, line - 1).map((one) => one.length + 1));
  const bytes = new TextEncoder().encode(lines[line - 1]).subarray(0, column);
  return Math.max(lineStart + new TextDecoder().decode(bytes).length - 1, 0);
}

/** The keys that may stand beside `model` in a link or in some route's request, but not in /v1/model's. */
async function keysOfOtherRoutes() {
  const { paths, components } = await get("openapi.json");
  const keysOf = (path) => {
    if (!path.post) return [];
    const { $ref } = path.post.requestBody.content["application/json"].schema;
    return Object.keys(components.schemas[$ref.split("/").at(-1)].properties);
  };
  const own = keysOf(paths["/v1/model"]);
  return [...LINK_KEYS, ...Object.values(paths).flatMap(keysOf)].filter((key) => !own.includes(key));
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function isLine(line) {
  const isPair = (value, isPart) => Array.isArray(value) && value.length === 2 && value.every(isPart);
  return isPair(line, (point) => isPair(point, Number.isFinite)) && `${line[0]}` !== `${line[1]}`;
}
