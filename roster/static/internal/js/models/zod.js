// zod 3 and 4. A schema keeps its definition in _model, in the form that
// schema.js describes, with every option that it was given. Where a program uses
// more of zod than this, the real one is read.
const host = require("./host");
const { toJSONSchema, enumValues } = require("./schema");

const parsing = () => require("./zod-parse");
const words = (text) => text.split(" ");
const formats = words("email url uuid guid cuid cuid2 ulid nanoid emoji base64 base64url jwt ip ipv4 ipv6 cidr datetime date time duration e164");
const types = words(
  "string number boolean date null undefined void any unknown never literal enum array set tuple record object union intersection " +
    "optional nullable nonoptional default prefault catch readonly branded effects transform pipe lazy",
);
const className = (type, version) => (type === "pipe" && version === 3 ? "ZodPipeline" : `Zod${type === "nonoptional" ? "NonOptional" : type[0].toUpperCase() + type.slice(1)}`);
const optionsOf = (params) => (typeof params === "string" ? undefined : params);
const thunk = (value) => (!host.isUnknown(value) && typeof value === "function" ? value : () => value);
const mapValues = (object, change) => Object.fromEntries(Object.entries(object).map(([name, value]) => [name, change(value, name)]));

/** What a program finds in _def. @type {(def: object) => object} */
function shown(def) {
  const real = host.unmodelled("zod");
  const checked = def.checks.length > 0 || def.refinements;
  if (def.major === 4) {
    return { ...def, checks: checked ? real : undefined, catchall: def.unknownKeys === "strip" ? def.catchall : def.shape && real, defaultValue: def.defaultValue?.() };
  }
  const as = (fields) => ({ ...def, typeName: className(def.type, 3), type: undefined, ...fields });
  switch (def.type) {
    case "object": return as({ shape: () => def.shape, catchall: def.catchall ?? real });
    case "enum": return as(def.native ? { typeName: "ZodNativeEnum", values: def.entries } : {});
    case "union": return as(def.discriminator ? { typeName: "ZodDiscriminatedUnion" } : {});
    case "array": return as({ type: def.element, ...(checked && { minLength: real, maxLength: real, exactLength: real }) });
    case "literal": return as({ value: def.values[0] });
    case "branded": return as({ type: def.innerType, innerType: undefined });
    case "effects": return as({ schema: def.innerType, innerType: undefined, effect: { type: def.effect } });
    default: return as({});
  }
}

function build(version) {
  const z = {};
  const classes = {};
  const only3 = (value) => (version === 3 ? value : undefined);
  const make = (type, params, fields) => new classes[type]({ ...optionsOf(params), type, major: version, checks: [], description: only3(params?.description), ...fields });
  const change = (schema, fields) => new schema.constructor({ ...schema._model, ...fields });
  const addCheck = (schema, kind, params, fields) => change(schema, { checks: [...schema._model.checks, { ...optionsOf(params), kind, ...fields }] });
  // Only zod 3 passes a description on to a wrapper.
  const kept = (schema) => only3({ description: schema.description });
  const wrap = (schema, type, fields) => make(type, kept(schema), { innerType: schema, ...fields });

  class ZodType {
    constructor(def) { this._model = def; }
    get _def() { return shown(this._model); }
    get description() { return this._model.description; }
    get "~standard"() {
      const validate = (input) => {
        const { success, data, error } = this.safeParse(input);
        return success ? { value: data } : { issues: error.issues };
      };
      const jsonSchema = version === 4 ? { input: () => toJSONSchema(this, "input"), output: () => toJSONSchema(this, "output") } : undefined;
      return { version: 1, vendor: "zod", validate, jsonSchema };
    }
    describe(description) { return change(this, { description }); }

    parse(input) { return parsing().parse(this, input); }
    safeParse(input) {
      try {
        return { success: true, data: this.parse(input) };
      } catch (error) {
        return { success: false, error };
      }
    }
    async parseAsync(input) { return this.parse(input); }
    async safeParseAsync(input) { return this.safeParse(input); }
    isOptional() { return this.safeParse(undefined).success; }
    isNullable() { return this.safeParse(null).success; }

    optional() { return wrap(this, "optional"); }
    nullable() { return wrap(this, "nullable"); }
    nullish() { return this.nullable().optional(); }
    readonly() { return make("readonly", undefined, { innerType: this }); }
    default(value) { return wrap(this, "default", { defaultValue: thunk(value) }); }
    catch(value) { return wrap(this, "catch", { catchValue: thunk(value) }); }
    array() { return z.array(this); }
    or(other) { return z.union([this, other], kept(this)); }
    and(other) { return z.intersection(this, other, kept(this)); }
    pipe(out) { return make("pipe", undefined, { in: this, out }); }
    brand() { return only3(wrap(this, "branded")) ?? this; }
    transform(transform) { return version === 3 ? wrap(this, "effects", { effect: "transform", transform }) : this.pipe(z.transform(transform)); }
    refine(test) { return this.superRefine((value) => parsing().expect(test(value))); }
    superRefine(refinement) {
      if (version === 4) return change(this, { refinements: [...(this._model.refinements ?? []), refinement] });
      return make("effects", undefined, { innerType: this, effect: "refinement", transform: (value) => parsing().refine(refinement, value) });
    }
  }
  for (const type of types) {
    const name = className(type, version);
    z[name] = classes[type] = class extends ZodType { static name = name; };
  }

  /** Gives members to the classes of some types. @type {(names: string, members: object) => void} */
  const give = (names, members) => {
    for (const name of words(names)) Object.defineProperties((classes[name] ?? ZodType).prototype, Object.getOwnPropertyDescriptors(members));
  };
  const methods = (names, make) => Object.fromEntries(names.map((name) => [name, make(name)]));
  const valued = (kind, fields) => function (value, params) { return addCheck(this, kind, params, { value, ...fields }); };
  const flag = (kind) => function (params) { return addCheck(this, kind, params); };
  const bound = (method, value) => function () { return this[method](value); };
  const [min, max] = ["min", "max"].map((kind) => valued(kind, { inclusive: true }));
  const unmodelled = (names) => methods(words(names), () => host.unmodelled("zod"));

  give("string array set date", { min, max, length: valued("length"), size: valued("length"), nonempty: bound("min", 1) });
  give("string", {
    ...methods([...formats, ...words("trim toLowerCase toUpperCase lowercase uppercase")], flag),
    ...methods(words("startsWith endsWith includes"), valued),
    ...unmodelled("minLength maxLength format normalize slugify uuidv4 uuidv6 uuidv7 xid ksuid cidrv4 cidrv6"),
    regex(regex) { return addCheck(this, "regex", undefined, { regex }); },
  });
  give("number", {
    min, max, gte: min, lte: max, gt: valued("min", { inclusive: false }), lt: valued("max", { inclusive: false }),
    positive: bound("gt", 0), negative: bound("lt", 0), nonnegative: bound("min", 0), nonpositive: bound("max", 0),
    int: flag("int"), finite: flag("finite"), safe: flag("safe"), multipleOf: valued("multipleOf"), step: valued("multipleOf"),
    ...unmodelled("minValue maxValue isInt"),
  });
  give(`optional nullable nonoptional readonly branded${version === 4 ? " default prefault catch" : ""}`, { unwrap() { return this._model.innerType; } });
  give("default catch", { removeDefault() { return this._model.innerType; }, removeCatch() { return this._model.innerType; } });
  give("effects", { innerType() { return this._model.innerType; }, ...unmodelled("sourceType") });
  give("pipe", { get in() { return this._model.in; }, get out() { return this._model.out; } });
  give("lazy", unmodelled("schema unwrap"));
  give("record", unmodelled("keySchema valueSchema keyType valueType element"));
  give("array", { get element() { return this._model.element; }, ...(version === 4 && unmodelled("unwrap")) });
  give("tuple", { rest(rest) { return change(this, { rest }); }, ...unmodelled("items") });
  give("literal", { get value() { return this._model.values[0]; }, ...(version === 4 && unmodelled("values")) });
  give("union", { get options() { return this._model.options; } });
  give("enum", {
    get options() { return this._model.values; },
    get enum() { return this._model.entries; },
    get Enum() { return this.enum; },
    get Values() { return this.enum; },
    extract(values) { return z.enum(values, kept(this)); },
    exclude(values) { return z.enum(this.options.filter((value) => !values.includes(value)), kept(this)); },
  });

  // In zod 4 a changed object loses what described it.
  const alter = (object, fields) => change(object, version === 3 ? fields : { ...fields, description: undefined, meta: undefined });
  const mapFields = (object, mask, map) => alter(object, { shape: mapValues(object.shape, (field, name) => (!mask || mask[name] ? map(field) : field)) });
  const select = (object, names) => alter(object, { shape: Object.fromEntries(names.map((name) => [name, object.shape[name]])) });
  const required = (field) => (version === 4 ? field.nonoptional() : field instanceof z.ZodOptional ? required(field.unwrap()) : field);
  const keeping = (unknownKeys) => function () { return alter(this, { unknownKeys, catchall: only3(this._model.catchall) }); };
  give("object", {
    get shape() { return this._model.shape; },
    extend(shape) { return alter(this, { shape: { ...this.shape, ...shape } }); },
    merge(other) { return other._model ? change(other, { shape: { ...this.shape, ...other.shape }, description: undefined, meta: undefined }) : host.unmodelled("zod", other); },
    pick(mask) { return select(this, Object.keys(mask).filter((name) => mask[name] && this.shape[name])); },
    omit(mask) { return select(this, Object.keys(this.shape).filter((name) => !mask[name])); },
    partial(mask) { return mapFields(this, mask, (field) => field.optional()); },
    required(mask) { return mapFields(this, mask, required); },
    keyof() { return z.enum(Object.keys(this.shape)); },
    catchall(catchall) { return alter(this, { catchall }); },
    strict: keeping("strict"), strip: keeping("strip"), passthrough: keeping("passthrough"), loose: keeping("passthrough"),
    ...unmodelled("deepPartial safeExtend augment setKey"),
  });

  for (const type of words("string number boolean date null undefined void any unknown never")) z[type] = (params) => make(type, params);
  z.coerce = Object.setPrototypeOf(methods(words("string number boolean date"), (type) => (params) => make(type, params, { coerce: true })), host.unmodelled("zod"));
  Object.assign(z, methods(words("optional nullable"), (type) => (innerType, params) => make(type, params, { innerType })), {
    z, ZodType, Schema: ZodType, ZodSchema: ZodType,
    setErrorMap() {},
    literal: (value, params) => make("literal", params, { values: !host.isUnknown(value) && Array.isArray(value) ? value : [value] }),
    enum: (given, params) => {
      const listed = host.isUnknown(given) || Array.isArray(given);
      const values = listed ? given : enumValues(given);
      return make("enum", params, { values, native: !listed, entries: listed ? Object.fromEntries(values.map((value) => [value, value])) : given });
    },
    nativeEnum: (given, params) => z.enum(given, params),
    array: (element, params) => make("array", params, { element }),
    set: (valueType, params) => make("set", params, { valueType }),
    tuple: (items, rest) => (rest instanceof ZodType ? make("tuple", undefined, { items, rest }) : make("tuple", rest, { items })),
    record: (first, second, third) => {
      const keyed = host.isUnknown(second) || second instanceof ZodType;
      return make("record", keyed ? third : second, { keyType: keyed ? first : z.string(), valueType: keyed ? second : first });
    },
    object: (shape, params) => make("object", params, { shape: shape ?? {}, unknownKeys: "strip" }),
    strictObject: (shape, params) => z.object(shape, params).strict(),
    union: (options, params) => make("union", params, { options }),
    discriminatedUnion: (discriminator, options, params) => make("union", params, { discriminator, options }),
    intersection: (left, right, params) => make("intersection", params, { left, right }),
    lazy: (getter, params) => make("lazy", params, { getter }),
    preprocess: (transform, innerType, params) =>
      version === 3 ? make("effects", params, { effect: "preprocess", transform, innerType }) : z.transform(transform).pipe(innerType),
  });
  for (const [name, field] of [["ZodNativeEnum", "native"], ["ZodDiscriminatedUnion", "discriminator"]]) z[name] = { [Symbol.hasInstance]: (schema) => schema?._model?.[field] };
  if (version === 3) z.ZodFirstPartyTypeKind = Object.setPrototypeOf(methods(Object.keys(z).filter((name) => name.startsWith("Zod")), String), host.unmodelled("zod"));
  else {
    give("all", {
      get def() { return this._def; },
      get type() { return this._model.type; },
      get _zod() { return Object.setPrototypeOf({ def: this._def }, host.unmodelled("zod")); },
      meta(meta) {
        const all = { ...this._model.meta, ...(this.description !== undefined && { description: this.description }), ...meta };
        return meta ? change(this, { meta: all, description: all.description }) : Object.keys(all).length > 0 ? all : undefined;
      },
      toJSONSchema(options) { return z.toJSONSchema(this, options); },
      nonoptional() { return wrap(this, "nonoptional"); },
      prefault(value) { return wrap(this, "prefault", { defaultValue: thunk(value) }); },
      register() { host.gap("a schema is put in a registry of zod", host.unmodelled("zod")); },
      ...unmodelled("check clone overwrite with apply exactOptional encode decode"),
    });
    const formatted = methods(formats, (format) => (params) => make("string", undefined, { formatted: true })[format](params));
    Object.defineProperty(z.ZodString, Symbol.hasInstance, { value: (schema) => schema?._model?.type === "string" && !schema._model.formatted });
    Object.assign(z, { ...formatted, date: z.date }, {
      iso: formatted,
      config() {},
      toJSONSchema: (schema, { io = "output", ...options } = {}) => toJSONSchema(schema, io, { ...options, io: io === "input" ? io : undefined }),
      parse: (schema, input) => schema.parse(input),
      safeParse: (schema, input) => schema.safeParse(input),
      stringbool: (options) => (options ? host.unmodelled("zod") : z.string().transform(parsing().stringbool).pipe(z.boolean())),
      int: () => z.number().int(),
      looseObject: (shape, params) => z.object(shape, params).loose(),
      transform: (transform) => make("transform", undefined, { transform }),
    });
  }
  Object.defineProperty(z, "ZodError", { get: () => parsing().ZodError });
  return host.module(z, "a part of zod that is not modelled", "zod");
}

exports.rest = host.module({}, "a part of zod that is not modelled", "zod");

const built = {};
for (const version of [3, 4]) {
  Object.defineProperty(exports, `v${version}`, {
    get() {
      built[version] ??= host.everywhere(() => build(version));
      return built[version];
    },
  });
}
