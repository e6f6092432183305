/** What a program may rely on in an OpenAPI document, as one sentence for each fact. */

/** These may not even gain a value: a released program has a case for each, and no other. */
const CLOSED_ENUMS = /answer( \d+)?(\.items\[\])?\.(state|activity)$/;
const UPPER_BOUNDS = ["maxLength", "maxItems", "maximum"];

/** The ways in which `now` would break a program that was written against `released`. */
export function apiBreaks(released, now) {
  const [before, after] = [placesIn(released), placesIn(now)];
  const breaks = [];
  for (const [path, old] of before) {
    const place = after.get(path);
    if (place) breaks.push(...changesTo(old, place).map((change) => `${path} ${change}`));
    else if (after.has(old.parent) || !old.parent) breaks.push(`${path} is gone`);
  }
  for (const [path, { sent, required, parent }] of after) {
    if (sent && required && before.has(parent) && !before.get(path)?.required)
      breaks.push(`${path} has become required`);
  }
  return breaks;
}

function changesTo(old, place) {
  const missing = (from, to) => [...from].filter((each) => !to.has(each));
  // A request may be taken in more forms than before, and an answer given in fewer.
  const [narrow, wide] = old.sent ? [old, place] : [place, old];
  const anyValue = old.sent && place.values.size === 0;
  const closed = CLOSED_ENUMS.test(old.path) || (old.sent && old.values.size === 0);
  return [
    ...(wide.types.size > 0 ? missing(narrow.types, wide.types) : []).map(
      (type) => `${old.sent ? "no longer takes" : "may now be"} ${type}`,
    ),
    ...(anyValue ? [] : missing(old.values, place.values)).map((it) => `has lost the value ${it}`),
    ...(closed ? missing(place.values, old.values) : []).map((it) => `has gained the value ${it}`),
    ...(!old.sent && old.required && !place.required ? ["may now be absent"] : []),
    ...(old.sent && place.bound < old.bound ? [`is now limited to ${place.bound}`] : []),
  ];
}

/** Every route, parameter and field, by its path. `sent` is set for what a program sends. */
function placesIn(document) {
  const places = new Map();
  const placeAt = (path, parent, sent) => {
    const blank = { types: new Set(), values: new Set(), required: false };
    if (!places.has(path)) places.set(path, { path, parent, sent, bound: Infinity, ...blank });
    return places.get(path);
  };
  const resolve = (schema) =>
    schema.$ref ? document.components.schemas[schema.$ref.split("/").at(-1)] : schema;

  function visit(given, place) {
    const schema = resolve(given);
    const below = (step) => placeAt(place.path + step, place.path, place.sent);
    for (const type of [schema.type ?? []].flat()) place.types.add(type);
    for (const value of schema.enum ?? []) if (value !== null) place.values.add(value);
    for (const name of UPPER_BOUNDS) place.bound = Math.min(place.bound, schema[name] ?? Infinity);
    for (const part of schema.allOf ?? []) visit(part, place);
    for (const variant of schema.oneOf ?? schema.anyOf ?? []) {
      const tag = tagOf(resolve(variant));
      visit(variant, tag ? below(`(${tag})`) : place);
    }
    for (const [name, field] of Object.entries(schema.properties ?? {})) {
      visit(field, below(`.${name}`));
      below(`.${name}`).required ||= schema.required?.includes(name) ?? false;
    }
    for (const inner of [schema.items, schema.additionalProperties])
      if (typeof inner === "object") visit(inner, below("[]"));
  }

  for (const [path, methods] of Object.entries(document.paths)) {
    for (const [method, operation] of Object.entries(methods)) {
      const route = `${method.toUpperCase()} ${path}`;
      const part = (name, sent) => placeAt(`${route} ${name}`, route, sent);
      placeAt(route, null, false);
      part("access", false).values.add(operation["x-access"]);
      if (operation["x-shared"]) part("by a share link", false);
      for (const { name, schema, required, in: where } of operation.parameters ?? []) {
        visit(schema, Object.assign(part(`${where} ${name}`, true), { required }));
      }
      // A route that took no body took an empty one, so a first required field breaks it too.
      const body = part("body", true);
      for (const { schema } of Object.values(operation.requestBody?.content ?? {}))
        visit(schema, body);
      for (const [status, { content = {} }] of Object.entries(operation.responses)) {
        const answer = part(`answer ${status}`, false);
        for (const { schema } of Object.values(content)) visit(schema, answer);
      }
    }
  }
  return places;
}

/** What tells one member of a union from the others, such as an event's type. */
function tagOf({ properties = {} }) {
  return Object.values(properties).find((field) => field.enum?.length === 1)?.enum[0];
}
