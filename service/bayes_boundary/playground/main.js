// The page's state, and what each control does to it.

import { faultsOf, get, post, requestFor } from "./api.js";
import { drawAxes } from "./axes.js";
import { coalesce } from "./coalesce.js";
import { byId } from "./dom.js";
import * as edits from "./edits.js";
import { covarianceOf } from "./ellipse.js";
import { copy, curlCommand, downloadPicture } from "./export.js";
import { Frame, roundBounds } from "./frame.js";
import { drawHandles, focusSelected, watchHandles } from "./handles.js";
import { linkTo, readLink, writeLink } from "./link.js";
import { drawClasses, drawFaults, drawPresets } from "./panel.js";
import { drawAnswers, showRisk } from "./picture.js";
import { formatModel, parseModel, requirePlanar } from "./source.js";

const FIRST_MODEL = '{"preset": "esl-book"}';
const LIVE_ROUTES = ["regions", "boundary", "samples", "risk"];

const state = {
  presets: [],
  given: null, // the model as its link holds it: a preset stays a preset until it is edited
  model: null, // spelled out
  bounds: null,
  selected: null, // a component: its class `owner`, and its `index` there
  answers: {}, // by route
  faults: { input: [], answers: [], other: [] },
};
let opening = new AbortController(); // of a model or window that is on its way
let asking = new AbortController(); // of answers about the model and window on show

const plot = byId("plot");
const source = byId("source");
const frame = () => new Frame(state.bounds, plot.getBoundingClientRect());

// Drawing

function drawModel() {
  drawPresets(state.presets, state.given?.preset, (preset) => apply(JSON.stringify({ preset })));
  if (!state.model) return;
  drawClasses(state.model, actions);
  drawHandles(state.model, state.selected, frame());
  byId("remove-component").disabled = !(state.selected?.owner.means.length > 1);
}

function drawPicture() {
  drawAnswers(state.answers, frame());
  showRisk(state.answers.risk, state.model);
}

function drawAll() {
  if (!state.model) return;
  drawAxes(frame());
  drawModel();
  drawPicture();
}

function report(faults) {
  const { input, answers, other } = Object.assign(state.faults, faults);
  drawFaults([...input, ...answers, ...other]);
  source.setAttribute("aria-invalid", input.length > 0);
  byId("notice").hidden = !(state.model ? answers : input).length;
}

// Asking the service

let changes = 0;

function refresh() {
  changes += 1;
  plot.setAttribute("aria-busy", true);
  askRound();
}

/** Rounds run one at a time, so their answers come in order. */
const askRound = coalesce(async () => {
  const [{ signal }, asked] = [asking, changes];
  const results = await Promise.allSettled(LIVE_ROUTES.map((route) => post(route, requestFor(route, state), signal)));
  if (signal.aborted) return;
  state.answers = Object.fromEntries(LIVE_ROUTES.map((route, index) => [route, results[index].value]));
  drawPicture();
  report({ answers: results.flatMap(({ reason }) => (reason ? faultsOf(reason) : [])) });
  plot.setAttribute("aria-busy", asked !== changes);
});

/** Shows the state that `find` resolves to, unless the user has done something else by then. */
async function open(find) {
  opening.abort();
  const { signal } = (opening = new AbortController());
  const [{ value, reason }] = await Promise.allSettled([find(signal)]);
  if (signal.aborted) return false;
  if (reason) {
    report({ input: faultsOf(reason) });
    return false;
  }
  asking.abort();
  asking = new AbortController();
  Object.assign(state, value, { answers: {} });
  for (const group of document.querySelectorAll(".needs-model")) group.disabled = false;
  report({ input: [], answers: [], other: [] });
  drawAll();
  refresh();
  return true;
}

/** Every route has the same default window, and the smallest grid is the cheapest way to learn it. */
async function fittedBounds(model, signal) {
  const { bounds } = await post("grid", { model, size: 2 }, signal);
  return roundBounds(bounds, plot.getBoundingClientRect());
}

async function load(text) {
  source.value = text;
  const before = source.value;
  const loaded = await open(async (signal) => {
    const given = parseModel(text);
    const model = await post("model", { model: given }, signal);
    requirePlanar(model);
    return { given, model, bounds: await fittedBounds(model, signal), selected: null };
  });
  if (loaded && source.value === before) source.value = formatModel(state.model);
  return loaded;
}

async function apply(text) {
  if (await load(text)) writeLink(state.given);
}

// Editing

function edit(change) {
  opening.abort();
  change(state.model);
  state.given = state.model;
  source.value = formatModel(state.model);
  writeLink(state.model);
  report({ input: [], other: [] });
  drawModel();
  refresh();
}

/** Round, and near the centre. Each is turned by the golden angle from the last, so they do not stack. */
function newComponent() {
  const view = frame();
  const radius = Math.min(view.width, view.height) / 14;
  const turn = 2.4 * state.model.classes.flatMap((one) => one.means).length;
  return {
    mean: view.fromPixel([view.width / 2 + 2 * radius * Math.cos(turn), view.height / 2 + 2 * radius * Math.sin(turn)]),
    covariance: view.covarianceFromPixels(covarianceOf({ angle: 0, radii: [radius, radius] })),
  };
}

/** The edit returns the class whose last component takes the focus. */
function editComponents(change) {
  edit((model) => {
    const owner = change(model);
    state.selected = { owner, index: owner.means.length - 1 };
  });
  focusSelected();
}

const actions = {
  edit,
  grab: () => opening.abort(),
  select(component) {
    state.selected = component;
    drawModel();
  },
  setPrior: (index, prior) => edit((model) => edits.setPrior(model, index, prior)),
  addComponent: (index) =>
    editComponents(({ classes }) => {
      edits.addComponent(classes[index], newComponent());
      return classes[index];
    }),
  removeSelected() {
    const { owner, index } = state.selected;
    if (owner.means.length === 1) return;
    editComponents(() => {
      edits.removeComponent(owner, index);
      return owner;
    });
  },
  addClass: () =>
    editComponents((model) => {
      edits.addClass(model, newComponent());
      return model.classes.at(-1);
    }),
  removeClass(index) {
    state.selected = null;
    edit((model) => edits.removeClass(model, index));
    byId("add-class").focus();
  },
};

// Controls

const onClick = (id, listener) => byId(id).addEventListener("click", listener);

function onExport(id, done, work) {
  onClick(id, async () => {
    byId("status").textContent = "";
    const [{ reason }] = await Promise.allSettled([work(byId("format").value)]);
    byId("status").textContent = reason ? "" : done;
    report({ other: reason ? faultsOf(reason) : [] });
  });
}

onExport("copy-curl", "Command copied", (format) => {
  const route = byId("route").value;
  return copy(curlCommand(route, requestFor(route, state), format));
});
onExport("copy-link", "Link copied", () => copy(linkTo(state.given)));
onExport("download", "Picture downloaded", (format) => downloadPicture(requestFor("plot", state), format));
onClick("apply", () => apply(source.value));
onClick("refit", () => open(async (signal) => ({ bounds: await fittedBounds(state.model, signal) })));
onClick("add-class", actions.addClass);
onClick("remove-component", actions.removeSelected);
onClick("skip", () => byId("hint").focus());
source.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) apply(source.value);
});
watchHandles(actions);
new ResizeObserver(drawAll).observe(plot);

const followLink = () => load(readLink() || FIRST_MODEL);
addEventListener("hashchange", followLink);
followLink();

try {
  state.presets = (await get("presets")).presets;
  drawModel();
} catch (error) {
  report({ other: faultsOf(error) });
}
