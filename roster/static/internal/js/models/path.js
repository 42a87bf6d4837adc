// node:path
const host = require("./host");

/** @type {(compute: (...paths: string[]) => unknown, count?: number) => Function} */
const onStrings = (compute, count) => (...given) => {
  const args = count ? Array.from({ length: count }, (_, i) => given[i]) : given;
  if (args.some((arg) => !host.isUnknown(arg) && typeof arg !== "string")) {
    throw Object.assign(new TypeError(host.unknown("the message of an error", "string")), { code: "ERR_INVALID_ARG_TYPE" });
  }
  if (!args.some(host.isUnknown)) return compute(...args);
  // A path that is joined ends as its last part does.
  return host.absolute(`${host.derive(...args)}/${count ? "" : args.at(-1)}`);
};
const normalize = (path) => (host.clean(path) !== "/" && path.endsWith("/") ? `${host.clean(path)}/` : host.clean(path));
const resolve = (...parts) => parts.reduce((path, part) => host.clean(part[0] === "/" ? part : `${path}/${part}`), host.absolute("."));
const segments = (path) => resolve(path).split("/").filter(Boolean);

const path = {
  sep: "/",
  delimiter: ":",
  normalize: onStrings(normalize, 1),
  resolve: onStrings(resolve),
  join: onStrings((...parts) => normalize(parts.filter(Boolean).join("/"))),
  isAbsolute: (name) => name.startsWith("/"),
  dirname: onStrings((name) => /^(.*)\/[^/]+\/*$/s.exec(name)?.[1] || (name[0] === "/" ? "/" : "."), 1),
  basename(name, suffix = "") {
    const base = name.replace(/\/+$/, "").replace(/^.*\//, "");
    return base.endsWith(suffix) ? base.slice(0, base.length - suffix.length) : base;
  },
  extname: (name) => /^(?!\.\.$).+(\.[^.]*)$/.exec(path.basename(name))?.[1] ?? "",
  relative: onStrings((from, to) => {
    const [a, b] = [segments(from), segments(to)];
    const shared = [...a, null].findIndex((segment, i) => segment !== b[i]);
    return [...a.slice(shared).map(() => ".."), ...b.slice(shared)].join("/");
  }, 2),
  parse(name) {
    const ext = path.extname(name);
    const dir = name.includes("/") ? path.dirname(name) : "";
    return { root: name[0] === "/" ? "/" : "", dir, base: path.basename(name), ext, name: path.basename(name, ext) };
  },
};
path.posix = path;

module.exports = host.module(path, "the module node:path");
