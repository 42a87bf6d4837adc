// Globals that are built on the rest of the language.
const host = require("./host");

const succeeds = (act) => (...args) => [act(...args)].length > 0;

exports.Reflect = {
  apply: (fn, self, args) => Function.prototype.apply.call(fn, self, args),
  construct: (fn, args, target = fn) => host.construct(fn, args, target),
  defineProperty: succeeds(Object.defineProperty),
  deleteProperty: (object, key) => delete object[key],
  get: (object, key, receiver = object) => host.get(object, key, receiver),
  getOwnPropertyDescriptor: Object.getOwnPropertyDescriptor,
  getPrototypeOf: Object.getPrototypeOf,
  has: (object, key) => key in object,
  ownKeys: (object) => [...Object.getOwnPropertyNames(object), ...Object.getOwnPropertySymbols(object)],
  set: succeeds((object, key, value) => Object.assign(object, { [key]: value })),
  setPrototypeOf: succeeds(Object.setPrototypeOf),
};

exports.raw = (strings, ...values) => strings.raw.map((text, i) => (i < values.length ? `${text}${values[i]}` : text)).join("");

exports.structuredClone = function clone(value) {
  return host.split(value, (v) => {
    if (!host.isUnknown(v) && typeof v === "function") throw new Error(host.unknown("the message of an error", "string"));
    if (host.isUnknown(v) || typeof v !== "object" || v === null) return v;
    if (Array.isArray(v)) return v.map(clone);
    if (v instanceof Map || v instanceof Set) return new v.constructor([...v].map(clone));
    return Object.fromEntries(Object.entries(v).map(([key, part]) => [key, clone(part)]));
  });
};

exports.WeakRef = class {
  constructor(target) { this.deref = () => target; }
};

Object.defineProperties(exports, {
  Buffer: { get: () => require("./buffer").Buffer },
  URL: { get: () => require("./url").URL },
  Bun: { get: () => Object.setPrototypeOf({ env: process.env, argv: process.argv }, host.unknown("Bun's API", "object")) },
  Deno: {
    get: () => {
      const env = { get: (name) => process.env[name], has: (name) => name in process.env, toObject: () => ({ ...process.env }) };
      return Object.setPrototypeOf({ env, args: process.argv.slice(2), exit: process.exit }, host.unknown("Deno's API", "object"));
    },
  },
});
