// Talking to the service. URLs are relative, so the page works behind a path prefix.

const GRACE_SECONDS = 5; // beyond the service's own limits, for the transfer

let deadlineSeconds = 55; // to wait in line and compute: the service's defaults, until it has told its own

/** The service's refusal, with its `status` and its `faults`: each a `detail` and perhaps a `pointer`. */
class Refusal extends Error {
  constructor({ detail, status, errors }) {
    super(detail);
    this.status = status;
    this.faults = errors;
  }
}

export const faultsOf = (error) => error.faults ?? [{ detail: error.message }];

export const urlOf = (path) => new URL(path, document.baseURI).href;

const parse = async (blob) => JSON.parse(await blob.text());

export const get = (path) => send(path).then(parse);

export const postText = (route, text, signal) => send(`v1/${route}`, text, signal).then(parse);

export const post = (route, body, signal) => postText(route, JSON.stringify(body), signal);

export async function learnDeadline() {
  const limits = await get("v1/limits");
  deadlineSeconds = limits.queue_seconds + limits.deadline_seconds;
}

/** The answer's body, as a blob. With `text` the request is a POST. */
export async function send(path, text, signal) {
  const headers = { "Content-Type": "application/json" };
  const request = text === undefined ? {} : { method: "POST", headers, body: text };
  const seconds = deadlineSeconds + GRACE_SECONDS;
  const timeout = AbortSignal.timeout(1000 * seconds);
  const either = signal ? AbortSignal.any([signal, timeout]) : timeout;
  let response, body;
  try {
    response = await fetch(urlOf(path), { ...request, signal: either });
    body = await response.blob();
  } catch (cause) {
    const message = timeout.aborted
      ? `The request timed out after ${Math.round(seconds)} seconds.`
      : "The service did not answer. Check that it is running, and try again.";
    throw new Error(message, { cause });
  }
  if (response.ok) return body;
  // A proxy's error page is not a problem document.
  if (body.type.includes("problem+json")) throw new Refusal(await parse(body));
  throw new Error(`The service answered with status ${response.status}. Try again.`);
}
