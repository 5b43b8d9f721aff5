// Talking to the service. URLs are relative, so the page works behind a path prefix.

/** The service's own list of faults, each a `detail` and perhaps a `pointer`. */
class Refusal extends Error {
  constructor(problem) {
    super(problem.detail);
    this.faults = problem.errors;
  }
}

export const faultsOf = (error) => error.faults ?? [{ detail: error.message }];

export const urlOf = (route) => new URL(`v1/${route}`, document.baseURI).href;

export const get = async (route) => (await send(route)).json();

export const post = async (route, body, signal) => (await send(route, body, signal)).json();

export async function send(route, body, signal) {
  const request = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(urlOf(route), { ...request, signal }).catch(() => {
    throw new Error("The service did not answer. Check that it is running, and try again.");
  });
  if (response.ok) return response;
  // A proxy's error page is not a problem document.
  if (response.headers.get("Content-Type")?.includes("problem+json")) throw new Refusal(await response.json());
  throw new Error(`The service answered with status ${response.status}. Try again.`);
}

/** What the page asks of a route. The samples' seed is fixed, so points move with their component. */
export function requestFor(route, { model, bounds }) {
  const samples = { n: 200, seed: 0 };
  const options = {
    regions: { bounds },
    boundary: { bounds },
    samples,
    risk: {},
    plot: { bounds, samples, layers: ["regions", "boundary", "samples", "means"] },
  };
  return { model, ...options[route] };
}
