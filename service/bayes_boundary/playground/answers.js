// What the page asks the service about the scene on show, and whether the answers are current.

import { byId, drawFaults, onClick } from "./dom.js";
import { classNames } from "./model.js";
import { drawPicture } from "./picture.js";
import { postAll, Query } from "./query.js";
import { drawReadouts } from "./readouts.js";
import { requestFor } from "./requests.js";
import { drawRoc } from "./roc.js";
import { currentScene, state } from "./state.js";

const bodiesFor = (routes, scene) => Object.fromEntries(routes.map((route) => [route, requestFor(route, scene)]));

// The bodies to send, by route, or nothing if the answer is not on show. Each waits for no other.
const QUESTIONS = {
  picture: (scene) => bodiesFor(["regions", "boundary", "samples"], scene),
  bayes: ({ model }) => ({ risk: { model } }),
  plane: ({ model, view }) => view && { risk: { model, view } },
  line: (scene) => scene.line && bodiesFor(["risk"], scene),
  roc: (scene) => state.rocClass !== null && bodiesFor(["roc"], scene),
};

const queries = Object.fromEntries(Object.keys(QUESTIONS).map((name) => [name, new Query(drawAnswers)]));
const prefetched = new WeakMap(); // from a scene to the `bodies` and `answer` of its picture
let previous = null;

/** Rejects if the service cannot draw the scene. Otherwise the picture is ready when the scene is shown. */
export async function prefetchPicture(scene, signal) {
  const bodies = QUESTIONS.picture(scene);
  prefetched.set(scene, { bodies, answer: await postAll(bodies, signal) });
}

export function refreshAnswers(scene) {
  // Answers about a related scene stay on show until the new ones come.
  const isRelated = previous?.bounds === scene.bounds && `${classNames(previous)}` === `${classNames(scene)}`;
  previous = scene;
  for (const [name, query] of Object.entries(queries)) {
    const bodies = QUESTIONS[name](scene);
    const known = name === "picture" && prefetched.get(scene);
    if (known) query.reset(known.bodies, known.answer);
    else if (!bodies || !isRelated) query.reset();
    if (bodies) query.want(bodies, !state.gesture);
  }
  prefetched.delete(scene);
  drawAnswers();
}

function drawAnswers() {
  const scene = currentScene();
  drawPicture(scene, queries.picture);
  drawReadouts(scene, queries);
  drawRoc(scene, queries);

  const all = Object.values(queries);
  const faults = all.flatMap((query) => query.faults);
  drawFaults(byId("notice-faults"), faults);
  byId("notice-waiting").hidden = faults.length > 0;
  byId("notice").hidden = !all.some((query) => query.isStale);
  byId("plot").ariaBusy = all.some((query) => query.isBusy);
}

onClick("retry", () => {
  for (const query of Object.values(queries)) if (query.isStale) query.retry();
  drawAnswers();
});
