// How the model of zod parses, which servers use for their settings. Where it cannot
// tell whether a value is valid, parsing may fail.
const host = require("./host");

class ZodError extends Error {
  name = "ZodError";
  message = host.unknown("a message of zod", "string");
  issues = host.unmodelled("zod");
  errors = this.issues;
  format() { return this.issues; }
  flatten() { return this.issues; }
}

/** @type {(holds: unknown) => void} */
function expect(holds) {
  if (host.isUnknown(holds)) host.mayThrow(holds);
  else if (!holds) throw new ZodError();
}

/** @type {(value: unknown) => unknown} */
function unmodelled(value) {
  const result = host.unmodelled("zod", value);
  expect(result);
  return result;
}

function check(given, checks) {
  let value = given;
  for (const { kind, value: bound, inclusive, regex } of checks) {
    const size = typeof value === "number" ? value : value.length;
    if (kind === "trim" || kind === "toLowerCase" || kind === "toUpperCase") value = value[kind]();
    else if (host.isUnknown(value)) expect(value);
    else if (kind === "min") expect(inclusive === false ? size > bound : size >= bound);
    else if (kind === "max") expect(inclusive === false ? size < bound : size <= bound);
    else if (kind === "length") expect(size === bound);
    else if (kind === "int") expect(Number.isSafeInteger(value));
    else if (kind === "regex") expect(regex.test(value));
    else if (kind === "url") expect(URL.canParse(value));
    else if (kind === "startsWith" || kind === "endsWith" || kind === "includes") expect(value[kind](bound));
    else unmodelled(value);
  }
  return value;
}

const context = { addIssue: () => expect(false), issues: { push: () => expect(false) }, path: [] };
const coercions = { string: String, number: Number, boolean: Boolean };

function parseObject(def, value) {
  const result = {};
  for (const [name, field] of Object.entries(def.shape)) {
    const parsed = parse(field, value[name]);
    if (parsed !== undefined) result[name] = parsed;
  }
  if (def.unknownKeys === "strip" && !def.catchall) return result;
  if (def.unknownKeys === "passthrough" && !def.catchall) return { ...value, ...result };
  for (const name of Object.keys(value)) {
    if (def.catchall && !(name in def.shape)) result[name] = parse(def.catchall, value[name]);
    else expect(host.isUnknown(name) ? name : name in def.shape);
  }
  return result;
}

function parseAs(def, given) {
  const value = def.coerce && def.type in coercions ? coercions[def.type](given) : given;
  const valid = (test) => expect(host.isUnknown(value) ? value : test());
  const isRecord = () => typeof value === "object" && value !== null && !Array.isArray(value);
  switch (def.type) {
    case "any": case "unknown": return value;
    case "string": case "number": case "boolean":
      valid(() => typeof value === def.type && !Number.isNaN(value));
      return check(value, def.checks);
    case "null": case "undefined": case "never":
      valid(() => def.type !== "never" && value === (def.type === "null" ? null : undefined));
      return value;
    case "literal": case "enum":
      valid(() => def.values.includes(value));
      return value;
    case "optional": {
      // Unlike zod 3, zod 4 applies a default inside an optional.
      const inner = def.innerType._model?.type;
      if (value !== undefined || (def.major === 4 && inner === "default")) return parse(def.innerType, value);
      return def.major === 4 && inner === "pipe" && require("./schema").isOptional(def.innerType, "input") ? unmodelled(value) : value;
    }
    case "nullable": return value === null ? value : parse(def.innerType, value);
    case "default": case "prefault":
      if (value !== undefined) return parse(def.innerType, value);
      return def.major === 4 && def.type === "default" ? def.defaultValue() : parse(def.innerType, def.defaultValue());
    case "catch":
      try {
        return parse(def.innerType, value);
      } catch (error) {
        return def.catchValue({ error });
      }
    case "array":
      valid(() => Array.isArray(value));
      return check(value.map((element) => parse(def.element, element)), def.checks);
    case "set":
      valid(() => value instanceof Set);
      return def.checks.length > 0 ? unmodelled(value) : new Set([...value].map((element) => parse(def.valueType, element)));
    case "object":
      valid(isRecord);
      return parseObject(def, value);
    case "record":
      valid(isRecord);
      if (def.keyType._model?.type !== "string") return unmodelled(value);
      return host.isUnknown(value) ? value : Object.fromEntries(Object.entries(value).map(([key, part]) => [parse(def.keyType, key), parse(def.valueType, part)]));
    case "union":
      if (host.isUnknown(value)) return [expect(value), host.derive(value)][1];
      for (const option of def.options) {
        try {
          return parse(option, value);
        } catch {}
      }
      return expect(false);
    case "transform": return def.transform(value, context);
    case "pipe": return parse(def.out, parse(def.in, value));
    case "effects": return def.effect === "preprocess" ? parse(def.innerType, def.transform(value, context)) : def.transform(parse(def.innerType, value), context);
    case "lazy": return host.isUnknown(value) ? unmodelled(value) : parse(def.getter(), value);
    case "readonly": case "branded": return parse(def.innerType, value);
    default: return unmodelled(value);
  }
}

function parse(schema, input) {
  return host.split(schema, (one) => {
    if (host.isUnknown(one) || !one._model) return one.parse(input);
    const value = host.split(input, (alternative) => parseAs(one._model, alternative));
    for (const refinement of one._model.refinements ?? []) refine(refinement, value);
    return value;
  });
}

/** @type {(refinement: Function, value: unknown) => unknown} */
function refine(refinement, value) {
  if (host.isUnknown(value)) expect(value);
  else refinement(value, context);
  return value;
}

/** @type {(text: string) => boolean} */
function stringbool(text) {
  const truthy = ["true", "1", "yes", "on", "y", "enabled"].includes(text.toLowerCase());
  expect(host.isUnknown(text) ? text : truthy || ["false", "0", "no", "off", "n", "disabled"].includes(text.toLowerCase()));
  return truthy;
}

module.exports = { parse, stringbool, refine, expect, ZodError };
