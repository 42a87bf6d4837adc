// node:util
const host = require("./host");

function parseArgs({ args = process.argv.slice(2), options = {}, strict = true, allowPositionals = !strict, allowNegative, tokens } = {}) {
  const rest = host.givenArguments(args);
  const values = {};
  const positionals = [];
  const refuse = () => { throw new TypeError(host.unknown("the message of an error", "string")); };
  const give = (name, value) => {
    if (strict && typeof value !== options[name]?.type) refuse();
    values[name] = options[name]?.multiple ? [...(values[name] ?? []), value] : value;
  };
  while (rest.length > 0) {
    const arg = rest.shift();
    if (arg === "--") positionals.push(...rest.splice(0));
    else if (arg.length < 2 || arg[0] !== "-") positionals.push(arg);
    else if (allowNegative && arg.startsWith("--no-")) give(arg.slice(5), false);
    else if (arg[1] !== "-") {
      const name = Object.keys(options).find((long) => options[long].short === arg[1]) ?? arg[1];
      const takesValue = options[name]?.type === "string";
      give(name, takesValue ? arg.slice(2) || rest.shift() : true);
      if (!takesValue && !host.isUnknown(arg) && arg.length > 2) rest.unshift(`-${arg.slice(2)}`);
    } else {
      const [, name, inline] = /^--([^=]*)(?:=(.*))?$/s.exec(arg);
      give(name, inline ?? (options[name]?.type === "string" ? rest.shift() : true));
    }
  }
  for (const [name, option] of Object.entries(options)) {
    if (name in values) continue;
    const value = host.option(`--${name}`, option.type);
    if (value !== undefined) give(name, value);
    else if ("default" in option) values[name] = option.default;
  }
  if (positionals.length > 0 && !allowPositionals) refuse();
  return { values, positionals, tokens: tokens && host.unknown("the tokens of a command line") };
}

const promisify = (fn) => {
  if (host.isUnknown(fn)) return fn;
  if (fn[promisify.custom]) return fn[promisify.custom];
  if (fn === setTimeout) return require("./node").timerPromises.setTimeout;
  return function (...args) {
    return new Promise((resolve, reject) => fn.call(this, ...args, (error, value) => (error ? reject(error) : resolve(value))));
  };
};
promisify.custom = Symbol.for("nodejs.util.promisify.custom");

module.exports = host.module(
  {
    parseArgs,
    promisify,
    inherits: (child, parent) => void Object.setPrototypeOf(child.prototype, parent.prototype),
    deprecate: (fn) => fn,
    debuglog: () => () => {},
    inspect: Object.assign((value) => `${host.derive(value, host.unknown("text that Node formats"))}`, { custom: Symbol.for("nodejs.util.inspect.custom") }),
    format: (...args) => `${host.derive(...args)}`,
  },
  "the module node:util",
);
