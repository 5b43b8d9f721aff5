// Taking the work away: as a command, a link or a picture.

import { faultsOf, send, urlOf } from "./api.js";
import { byId, drawFaults, html, onClick } from "./dom.js";
import { linkText, linkTo } from "./link.js";
import { requestFor, ROUTES } from "./requests.js";
import { unappliedText } from "./source.js";
import { currentScene } from "./state.js";

const FILE_STEM = "bayes-boundary";
const KEEP_FILE_MS = 60_000; // the browser reads the file some time after the click

let exported = null; // the scene that the status speaks of

const plotPath = (format) => `v1/plot?format=${format}`;

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/**
 * The body comes on standard input, since a large model is too long for an argument. A refusal gives an
 * exit status, and is never saved as a picture. Without -g, curl reads an IPv6 address's brackets as a range.
 */
function curlCommand(route, body, format) {
  const url = quoted(urlOf(route === "plot" ? plotPath(format) : `v1/${route}`));
  const target = route === "plot" ? `--fail ${url} -o ${FILE_STEM}.${format}` : `--fail-with-body ${url}`;
  const input = `<<'JSON'\n${JSON.stringify(body)}\nJSON\n`;
  return `curl -gsS ${target} -H 'Content-Type: application/json' --data-binary @- ${input}`;
}

function copyCurl(scene) {
  const route = byId("route").value;
  return copy(curlCommand(route, requestFor(route, scene), byId("format").value));
}

function copyLink(scene) {
  const link = linkTo(linkText(scene));
  if (!link) throw new Error("This model is too large for a link. Copy the text in the Model box, or a curl command.");
  return copy(link);
}

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    copyBySelection(text); // plain-http origins have no navigator.clipboard
  }
}

function copyBySelection(text) {
  const focused = document.activeElement;
  const field = html("textarea", { class: "offscreen", readonly: "" }, text);
  document.body.append(field);
  field.select();
  const copied = document.execCommand("copy");
  field.remove();
  focused.focus();
  if (!copied) throw new Error("The browser refused to copy. Allow this page to use the clipboard.");
}

async function downloadPicture(scene) {
  const format = byId("format").value;
  const picture = await send(plotPath(format), JSON.stringify(requestFor("plot", scene)));
  const href = URL.createObjectURL(picture);
  html("a", { href, download: `${FILE_STEM}.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_FILE_MS);
}

function setStatus(text, faults = []) {
  byId("status").textContent = text;
  drawFaults(byId("export-faults"), faults);
}

export function clearOldStatus(scene) {
  if (scene !== exported) setStatus("");
}

function onExport(id, work, done) {
  onClick(id, async () => {
    const scene = currentScene();
    exported = scene;
    setStatus("Working…");
    try {
      await work(scene);
      const caveat = unappliedText() === undefined ? "" : ", without the text in the Model box that is not applied";
      if (scene === currentScene()) setStatus(`${done}${caveat}.`);
    } catch (error) {
      setStatus("", faultsOf(error));
    }
    byId("export").scrollIntoView({ block: "nearest" });
  });
}

byId("route").append(...ROUTES.map((route) => html("option", { value: route }, `/v1/${route}`)));
onExport("copy-curl", copyCurl, "Command copied");
onExport("copy-link", copyLink, "Link copied");
onExport("download", downloadPicture, "Picture downloaded");
for (const id of ["source", "route", "format"]) byId(id).addEventListener("input", () => setStatus(""));
