// Taking the work away: as a command, on the clipboard or in a file.

import { send, urlOf } from "./api.js";
import { html } from "./dom.js";

const FILE_STEM = "bayes-boundary";
const KEEP_FILE_MS = 60_000; // the browser reads the file some time after the click

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

export function curlCommand(route, body, format) {
  const isPicture = route === "plot";
  const url = quoted(urlOf(isPicture ? `plot?format=${format}` : route));
  const output = isPicture ? ` -o ${FILE_STEM}.${format}` : "";
  // -g, or curl reads the brackets of an IPv6 address as a range.
  return `curl -g ${url}${output} -H 'Content-Type: application/json' -d ${quoted(JSON.stringify(body))}`;
}

export async function copy(text) {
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

export async function downloadPicture(body, format) {
  const response = await send(`plot?format=${format}`, body);
  const href = URL.createObjectURL(await response.blob());
  html("a", { href, download: `${FILE_STEM}.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_FILE_MS);
}
