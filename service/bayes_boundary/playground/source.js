// The model as text, both ways.

/** The model in a bare model's JSON, or in a whole request's. */
export function parseModel(text) {
  try {
    const value = JSON.parse(text);
    return value?.model ?? value;
  } catch (error) {
    throw new Error(`This is not JSON: ${error.message}`);
  }
}

export function requirePlanar(model) {
  const dimension = model.classes[0].means[0].length;
  if (dimension === 2) return;
  const advice =
    dimension === 1 ? "Send it to /v1/thresholds or /v1/plot." : 'Send it to /v1/plot with "view": {"axes": [0, 1]}.';
  throw new Error(`The playground draws models of 2 dimensions, and this one has ${dimension}. ${advice}`);
}

/** Indented JSON, with each list of numbers on one line. Strings hold no raw line break, so none matches. */
export const formatModel = (model) =>
  JSON.stringify(model, null, 2).replace(/\[\n[^[\]{}"]*\]/g, (list) => list.replace(/\s/g, "").replaceAll(",", ", "));
