// Turns a schema into the shape of a JSON Schema. It reads the model of zod, and
// the real zod 3 and 4. Each detail that gets no keyword is listed under x-zod, so
// that no change to it goes unseen.
const host = require("./host");

const isSchema = (value) =>
  !!value && (host.isUnknown(value) || (typeof value === "object" && ("_model" in value || "_def" in value || "_zod" in value || "~standard" in value)) ||
    (typeof value === "function" && "~standard" in value));
const isShape = (value) => !isSchema(value) && (Object.keys(value).length === 0 || Object.values(value).some(isSchema));
const isZod4 = (schema) => !host.isUnknown(schema) && (schema._model ? schema._model.major === 4 : !!schema._zod);
const isObjectSchema = (schema) => viewOf(schema)?.type === "object";

// Each version is read as { type, major, ...the fields of zod 4, checks as in zod 3 }.
function fromZod3({ typeName, minLength, maxLength, exactLength, minSize, maxSize, optionsMap, ...def }) {
  const type = typeName.slice(3).toLowerCase();
  const checks = [...(def.checks ?? [])];
  for (const [kind, bound] of [["min", minLength ?? minSize], ["max", maxLength ?? maxSize], ["length", exactLength]]) {
    if (bound) checks.push({ kind, value: bound.value });
  }
  const as = (fields) => ({ ...def, type, major: 3, checks, ...fields });
  switch (type) {
    case "object": return as({ shape: def.shape(), catchall: def.catchall._def.typeName === "ZodNever" ? undefined : def.catchall });
    case "array": return as({ element: def.type });
    case "literal": return as({ values: [def.value], value: undefined });
    case "nativeenum": return as({ type: "enum", values: enumValues(def.values) });
    case "discriminatedunion": return as({ type: "union" });
    case "branded": return as({ innerType: def.type });
    case "effects": return as({ innerType: def.schema, schema: undefined, effect: def.effect.type });
    case "pipeline": return as({ type: "pipe" });
    default: return as({});
  }
}

// A numeric enum of TypeScript also maps its numbers back to their names.
const enumValues = (entries) => Object.values(entries).filter((value) => typeof entries[value] !== "number" || value === entries[value]);

function checkOfZod4({ check, format, pattern, minimum, maximum, length, size, ...rest }) {
  const kinds = { min_length: "min", greater_than: "min", max_length: "max", less_than: "max", length_equals: "length", multiple_of: "multipleOf", safeint: "int" };
  const kind = kinds[format ?? check] ?? format ?? check;
  return { value: minimum ?? maximum ?? length ?? size, ...rest, kind, regex: kind === "regex" ? pattern : undefined, pattern: kind === "regex" ? undefined : pattern };
}

function fromZod4({ checks = [], entries, check, format, pattern, ...def }) {
  const own = check ? [{ check, format, pattern }] : [];
  const view = { ...def, major: 4, checks: [...own, ...checks.map((one) => one._zod.def)].map(checkOfZod4) };
  if (entries) view.values = enumValues(entries);
  if (def.type === "default" || def.type === "prefault") view.defaultValue = () => def.defaultValue;
  return def.catchall?._zod.def.type === "never" ? { ...view, catchall: undefined, unknownKeys: "strict" } : view;
}

const viewOf = (schema) => schema._model ?? (schema._zod ? fromZod4(schema._zod.def) : schema._def?.typeName && fromZod3(schema._def));

// The fields that convertView and addChecks read, and those that only parsing uses.
const covered = new Set(
  ("type major checks kind value values inclusive regex description meta innerType element valueType keyType items rest options left right in out " +
    "getter shape catchall unknownKeys defaultValue catchValue entries native formatted discriminator effect coerce refinements transform reverseTransform " +
    "message error errorMap required_error invalid_type_error abort when path params fn tx unionFallback _cachedInner").split(" "),
);

/** @type {(json: object, detail: unknown) => void} */
function note(json, detail) { json["x-zod"] = [...(json["x-zod"] ?? []), detail]; }

/** @type {(json: object, fields: object, of: Function, name?: string) => void} */
function noteRest(json, fields, of, name) {
  for (const key of Object.keys(fields)) {
    const value = covered.has(key) ? undefined : fields[key];
    if (value !== undefined && value !== null) note(json, { check: name, [key]: spell(value, of) });
  }
}

/** @type {(value: unknown, of: Function) => unknown} */
function spell(value, of) {
  if (host.isUnknown(value) || typeof value !== "object" || value === null) return typeof value === "function" ? host.unmodelled("zod") : value;
  if (Array.isArray(value)) return value.map((part) => spell(part, of));
  return value instanceof RegExp ? `${value}` : isSchema(value) ? of(value) : value;
}

const formats = { url: "uri", datetime: "date-time" };
const invisible = ["trim", "toLowerCase", "toUpperCase", "normalize", "overwrite", "custom"];

function addChecks(json, def, of) {
  const unit = { string: "Length", array: "Items" }[json.type];
  const set = (keyword, value) => {
    if (keyword in json) note(json, { [keyword]: json[keyword] });
    json[keyword] = value;
  };
  for (const check of def.checks ?? []) {
    const { kind, value, inclusive, regex } = check;
    if (kind === "int") json.type = "integer";
    else if (kind === "regex") set("pattern", regex.source);
    else if (kind === "length" && unit) for (const end of ["min", "max"]) set(end + unit, value);
    else if ((kind === "min" || kind === "max") && unit) set(kind + unit, value);
    else if (kind === "min") set(inclusive === false ? "exclusiveMinimum" : "minimum", value);
    else if (kind === "max") set(inclusive === false ? "exclusiveMaximum" : "maximum", value);
    else if (kind === "multipleOf") set(kind, value);
    else if (invisible.includes(kind)) continue;
    else if (value === undefined && json.type === "string") set("format", formats[kind] ?? kind);
    else note(json, { [kind]: value ?? true });
    noteRest(json, check, of, kind);
  }
  noteRest(json, def, of);
  return json;
}

// A pipe is described by its input, unless that is only a transformation.
const sideOf = (def, io) => (io === "output" || (!host.isUnknown(def.in) && viewOf(def.in).type === "transform") ? def.out : def.in);

/** @type {(schema: object, io: string) => boolean} */
function isOptional(schema, io) {
  return host.split(schema, (one) => {
    const def = !host.isUnknown(one) && viewOf(one);
    if (!def) return false; // its unknown schema says enough
    if (def.type === "optional") return true;
    // zod 3 tries whether it accepts undefined.
    if (def.major === 3) return (def.coerce || !["string", "number", "boolean", "enum", "array", "object", "record"].includes(def.type)) && one.isOptional();
    if (def.type === "default" || def.type === "prefault") return io === "input";
    if (def.type === "pipe") return isOptional(sideOf(def, io), io);
    if (def.type === "union") return def.options.some((option) => isOptional(option, io));
    return def.type !== "nonoptional" && !!def.innerType && isOptional(def.innerType, io);
  });
}

function objectOf(shape, of, io) {
  const properties = {};
  const required = [];
  for (const [name, field] of Object.entries(shape)) {
    properties[name] = of(field);
    if (!isOptional(field, io)) required.push(name);
  }
  return required.length > 0 ? { type: "object", properties, required } : { type: "object", properties };
}

// With zod 3, a union of plain strings is served as an enum.
const isPlainString = (def) => def?.type === "literal" && def.description === undefined && !host.isUnknown(def.values[0]) && typeof def.values[0] === "string";
const isEnum = (def) => def.major === 3 && def.options.every((option) => !host.isUnknown(option) && isPlainString(viewOf(option)));

function convertView(def, of, io) {
  switch (def.type) {
    case "string": case "number": case "boolean": case "null": return { type: def.type };
    case "any": case "unknown": return {};
    case "bigint": return { type: "integer", format: "int64" };
    case "date": return { type: "string", format: "date-time" };
    case "array": return { type: "array", items: of(def.element) };
    case "set": return { type: "array", uniqueItems: true, items: of(def.valueType) };
    case "tuple": return { type: "array", prefixItems: def.items.map(of), items: def.rest ? of(def.rest) : undefined };
    case "record": {
      const keys = of(def.keyType);
      return { type: "object", propertyNames: JSON.stringify(keys) === '{"type":"string"}' ? undefined : keys, additionalProperties: of(def.valueType) };
    }
    case "literal": case "enum": {
      const type = typeof def.values[0] === "object" ? "null" : typeof def.values[0];
      return def.type === "literal" && def.values.length === 1 ? { type, const: def.values[0] } : { type, enum: [...def.values] };
    }
    case "union": return isEnum(def) ? { type: "string", enum: [...new Set(def.options.map((option) => of(option).const))] } : { [def.major === 4 && (def.discriminator || def.inclusive === false) ? "oneOf" : "anyOf"]: def.options.map(of) };
    case "intersection": return { allOf: [of(def.left), of(def.right)] };
    case "nullable": return { anyOf: [of(def.innerType), { type: "null" }] };
    case "default": return { ...of(def.innerType), default: def.defaultValue() };
    case "prefault": return { ...of(def.innerType), ...(io === "input" && { default: def.defaultValue() }) };
    case "catch": return { ...of(def.innerType), ...(def.major === 4 && { default: def.catchValue() }) };
    case "readonly": return { ...of(def.innerType), ...(def.major === 4 && { readOnly: true }) };
    case "optional": case "nonoptional": case "branded": case "effects": return { ...of(def.innerType) };
    case "pipe": return io === "all" ? { allOf: [of(def.in), of(def.out)] } : { ...of(sideOf(def, io)) };
    case "lazy": return { ...of(def.getter()) };
    case "never": case "undefined": return { not: {} };
    case "object": {
      const json = objectOf(def.shape, of, io);
      if (def.catchall) json.additionalProperties = of(def.catchall);
      else if (def.unknownKeys === "strict" || def.unknownKeys === "passthrough") json.additionalProperties = def.unknownKeys !== "strict";
      // A plain object is served as a strict one, but for zod 4's inputs. That would be a guess if zod is not installed.
      else if ((def.major === 3 || io === "output") && host.version("zod") && Object.keys(def.shape).length > 0) json.additionalProperties = false;
      return json;
    }
    default: return { "x-zod": [def.type, ...[def.keyType, def.valueType, def.innerType].filter(Boolean).map(of)] };
  }
}

function convert(schema, mode, within) {
  const { io, closes } = mode;
  return host.split(schema, (one) => {
    if (host.isUnknown(one)) return one;
    if (!one) return host.unknown("a schema that seems to be missing");
    const def = viewOf(one);
    if (!def) {
      const standard = one["~standard"];
      if (!standard) return within.length > 0 ? host.unknown("a part of a schema that is no schema") : objectOf(one, (part) => convert(part, mode, [one]), io);
      return standard.jsonSchema?.[io]({ target: "draft-07" }) ?? one.toJsonSchema?.() ?? host.unknown("a schema of an unknown library");
    }
    // A getter may make a new schema each time, so a cycle is known by the getter.
    const identity = def.getter ?? one;
    if (within.includes(identity)) return { $ref: "#", "x-zod": [{ up: within.length - within.indexOf(identity) }] };
    const of = (part) => convert(part, mode, [...within, identity]);
    const { transforms } = mode;
    if (def.type === "pipe" && [def.in, def.out].some((side) => !host.isUnknown(side) && viewOf(side)?.type === "transform")) mode.transforms = {};
    const json = addChecks(convertView(def, of, io), def, of);
    // zod 4 serves a default otherwise once there is a transformation within.
    if (mode.transforms !== transforms && "default" in json) note(json, "transform");
    if (closes && def.type === "object") json.additionalProperties ??= false;
    const { description } = one;
    const meta = one._model ? def.meta : one._zod && (one.meta ? one.meta() : globalThis.__zod_globalRegistry?.get(one));
    return description === undefined && !meta ? json : { ...json, ...meta, ...(description !== undefined && { description }) };
  });
}

/**
 * A program that converts a schema itself passes options, and may look at the result.
 * @type {(schema: object, io: "input" | "output" | "all", options?: object) => object}
 */
function toJSONSchema(schema, io, options) {
  return host.split(convert(schema, { io, closes: options && (io !== "input" || !isZod4(schema)) }, []), (json) => {
    if (!options || host.isUnknown(json)) return json;
    if (Object.values(options).some((value) => typeof value === "function") || options.removeAdditionalStrategy) return host.unmodelled("zod");
    for (const [name, value] of Object.entries(options)) if (value !== undefined) note(json, { [name]: value });
    host.sketch(json);
    return json;
  });
}

function zodToJsonSchema(schema, given) {
  const { name, pipeStrategy = "all", ...options } = typeof given === "string" ? { name: given } : (given ?? {});
  // It finds nothing that it knows in a schema of zod 4.
  const json = host.split(schema, (one) => (isZod4(one) ? {} : toJSONSchema(one, pipeStrategy, options)));
  return name === undefined ? json : options.nameStrategy === "title" ? { ...json, title: name } : { $ref: `#/definitions/${name}`, definitions: { [name]: json } };
}

module.exports = {
  isSchema, isShape, isObjectSchema, isZod4, isOptional, enumValues, toJSONSchema,
  zodToJsonSchemaModule: host.module(Object.assign(zodToJsonSchema, { zodToJsonSchema }), "the package zod-to-json-schema", "zod"),
};
