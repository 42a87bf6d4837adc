// yargs. It accepts any command line, since start-up is taken to succeed. For what
// it does not know, the real one is read.
const host = require("./host");

// The real one would make no more of an unknown argument.
function unmodelled(argument) {
  host.gap("yargs is used in a way that is not modelled", host.isUnknown(argument) ? argument : host.unmodelled("yargs"));
  return this;
}

const camelCase = (name) => (name.includes("-") ? name.replace(/[-_](.)/g, (_, letter) => letter.toUpperCase()) : name);
const kebabCase = (name) => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
const isNumber = (text) => !host.isUnknown(text) && /^-?\d+(\.\d+)?$/.test(text);
const has = (option, type) => option.type === type || option[type];
const hideBin = (argv) => argv.slice(2);

function store(target, name, value, expands) {
  const [first, ...rest] = host.isUnknown(name) ? [name] : name.split(".");
  if (rest.length === 0) return Object.assign(target, { [name]: value, [expands ? camelCase(name) : name]: value });
  target[first] ??= {};
  store(target[first], rest.join("."), value, expands);
}

class Yargs {
  #options = new Map(); // by name in camel case
  #commands = [];
  #middleware = [];
  #prefix;

  constructor(args = hideBin(process.argv)) { this._args = args; }

  option(name, settings) {
    if (typeof name === "object") return Object.entries(name).reduce((self, entry) => self.option(...entry), this);
    if (settings?.config || settings?.nargs > 1 || settings?.normalize || settings?.global === false) unmodelled();
    const earlier = this.#options.get(camelCase(name));
    const aliases = [...(earlier?.aliases ?? [name]), ...[settings?.alias ?? []].flat()];
    this.#options.set(camelCase(name), { ...earlier, ...settings, aliases });
    return this;
  }
  options(...args) { return this.option(...args); }
  positional(name, settings) { return this.option(name, { ...settings, positional: true }); }
  alias(name, alias) {
    if (typeof name === "object") return Object.entries(name).reduce((self, entry) => self.alias(...entry), this);
    const [known, other] = this.#options.has(camelCase(`${alias}`)) ? [alias, name] : [name, alias];
    return this.option(known, { alias: other });
  }
  env(prefix = "") {
    this.#prefix = prefix && `${prefix.replace(/_$/, "")}_`;
    return this;
  }
  middleware(functions) {
    this.#middleware.push(...[functions].flat());
    return this;
  }
  // These only leave out other spellings of a name.
  parserConfiguration(settings) {
    if (Object.keys(settings).some((name) => !["strip-aliased", "strip-dashed", "camel-case-expansion"].includes(name))) unmodelled();
    return Object.assign(this, { _strips: settings });
  }
  check(test) { return this.middleware((argv) => void test(argv, {})); }
  command(spec, _, builder, handler) {
    if (Array.isArray(spec) && typeof spec[0] === "object") return spec.reduce((self, one) => self.command(one), this);
    const command = typeof spec === "string" || Array.isArray(spec) ? { command: spec, ...(builder?.handler ? builder : { builder, handler }) } : spec;
    const [first, ...others] = [command.command, command.aliases ?? []].flat();
    const [name, ...positionals] = first.split(/\s+/);
    this.#commands.push({ ...command, names: [name, ...others], positionals });
    return this;
  }
  usage(spec, description, builder, handler) { return description === undefined ? this : this.command(spec, description, builder, handler); }
  terminalWidth() { return 80; }

  #find(flag) {
    return [...this.#options.values()].find(({ aliases }) => aliases.some((alias) => camelCase(alias) === camelCase(flag)));
  }

  #read(args) {
    const given = new Map();
    const operands = [];
    const hasValue = () => args.length > 0 && (args[0][0] !== "-" || isNumber(args[0]));
    while (args.length > 0) {
      const arg = args.shift();
      const [, flag, inline] = /^--?([^=]+)(?:=(.*))?$/s.exec(arg) ?? [];
      if (arg === "--") operands.push(...args.splice(0));
      else if (flag === undefined || isNumber(arg)) operands.push(arg);
      else if (!host.isUnknown(arg) && /^-[a-z]{2,}$/i.test(arg)) args.unshift(...[...flag].map((letter) => `-${letter}`));
      else {
        const negated = flag.startsWith("no-") && !this.#find(flag);
        const name = negated ? flag.slice(3) : flag;
        const option = this.#find(name) ?? this.option(name, {}).#find(name);
        const isFlag = has(option, "count") || (has(option, "boolean") && !["true", "false"].includes(args[0]));
        const bare = has(option, "array") ? [] : [has(option, "string") ? (option.default ?? "") : true];
        const values = negated ? [false] : inline !== undefined ? [inline] : !isFlag && hasValue() ? [args.shift()] : bare;
        while (has(option, "array") && hasValue()) values.push(args.shift());
        given.set(option.aliases[0], [...(given.get(option.aliases[0]) ?? []), ...values]);
      }
    }
    return { given, operands };
  }

  #valueOf(option, given) {
    const [name] = option.aliases;
    const isBoolean = has(option, "boolean");
    const convert = (text) => {
      if (isBoolean) return text === true || text === "true";
      if (has(option, "number")) return Number(text);
      return !has(option, "string") && isNumber(text) ? Number(text) : text;
    };
    let values = given.get(name);
    if (!values) {
      // A flag that is on by default can only be switched off.
      const negates = isBoolean && option.default === true;
      const possible = option.positional ? undefined : host.option(`--${negates ? "no-" : ""}${kebabCase(name)}`, isBoolean ? "boolean" : "string");
      const fromEnv = this.#prefix === undefined ? undefined : process.env[this.#prefix + kebabCase(name).replaceAll("-", "_").toUpperCase()];
      if (possible !== undefined) values = [negates ? false : possible];
      else if (fromEnv !== undefined) values = [fromEnv];
    }
    let value = typeof option.default === "function" ? option.default() : option.default;
    if (has(option, "count")) value = values?.length ?? value ?? 0;
    else if (values) value = has(option, "array") || (values.length > 1 && !isBoolean) ? values.map(convert) : convert(values.at(-1));
    else if (has(option, "array") && value !== undefined && !Array.isArray(value)) value = [value];
    return option.coerce && value !== undefined ? option.coerce(value) : value;
  }

  // Follows the subcommands, and returns the arguments with the steps to run on them.
  #plan(args = this._args) {
    const words = typeof args === "string" ? args.split(" ") : host.givenArguments(args);
    const chosen = [];
    let depth = 0;
    for (;;) {
      const { operands } = this.#read([...words]);
      const named = this.#commands.find(({ names }) => names.includes(operands[depth]));
      const command = named ?? this.#commands.find(({ names }) => names.includes("$0") || names.includes("*"));
      if (!command) break;
      depth += named ? 1 : 0;
      chosen.push(command);
      this.#commands = [];
      if (typeof command.builder === "function") command.builder(this);
      else if (command.builder) this.option(command.builder);
    }
    const { given, operands } = this.#read([...words]);
    const command = chosen.at(-1);
    for (const spec of command?.positionals ?? []) {
      const name = spec.replace(/[<>[\].]|\|.*/g, "");
      const values = operands.splice(depth, spec.includes("..") ? operands.length : 1);
      this.positional(name, spec.includes("..") ? { array: true } : {});
      if (values.length > 0) given.set(this.#find(name).aliases[0], values);
    }
    for (const variable of this.#prefix === undefined ? [] : host.variables()) {
      const name = variable.startsWith(this.#prefix) && variable.slice(this.#prefix.length).toLowerCase().replaceAll("_", "-");
      if (name && !this.#find(name)) this.option(name, {});
    }
    const argv = { _: operands.map((text) => (isNumber(text) ? Number(text) : text)), $0: host.unknown("the name of the program", "string") };
    for (const option of this.#options.values()) {
      const value = this.#valueOf(option, given);
      const aliases = this._strips?.["strip-aliased"] ? option.aliases.slice(0, 1) : option.aliases;
      if (value !== undefined) for (const alias of aliases) store(argv, this._strips?.["strip-dashed"] ? camelCase(alias) : alias, value, this._strips?.["camel-case-expansion"] !== false);
    }
    const middleware = this.#middleware.map((step) => () => {
      const merge = (result) => void Object.assign(argv, result);
      const result = step(argv, this);
      return result instanceof Promise ? result.then(merge) : merge(result);
    });
    return { argv, steps: command?.handler ? [...middleware, () => command.handler(argv)] : middleware };
  }

  parse(args) {
    const { argv, steps } = this.#plan(args);
    let last;
    for (const step of steps) last = last instanceof Promise ? last.then(step) : step();
    return last instanceof Promise ? last.then(() => argv) : argv;
  }
  parseSync(args) { return this.parse(args); }
  async parseAsync(args) { return this.parse(args); }
  get argv() { return this.parse(); }
}

for (const type of ["array", "boolean", "count", "number", "string"]) {
  Yargs.prototype[type] = function (names) { return [names].flat().reduce((self, name) => self.option(name, { [type]: true }), this); };
}
for (const setting of ["default", "coerce"]) {
  Yargs.prototype[setting] = function (name, value) {
    const entries = typeof name === "object" && !Array.isArray(name) ? Object.entries(name) : [name].flat().map((one) => [one, value]);
    return entries.reduce((self, [one, given]) => self.option(one, { [setting]: given }), this);
  };
}
const ignored =
  "choices completion conflicts demand demandCommand demandOption deprecateOption describe detectLocale epilog " +
  "epilogue example exitProcess fail group help hide implies locale " +
  "recommendCommands requiresArg scriptName showHelp showHelpOnFail showHidden strict strictCommands strictOptions " +
  "updateLocale updateStrings version wrap";
for (const method of ignored.split(" ")) Yargs.prototype[method] = function () { return this; };
for (const method of "commandDir config global nargs normalize pkgConf".split(" ")) Yargs.prototype[method] = unmodelled;

const yargs = (args) => new Yargs(args);
// Before version 18 the module is also a parser of the process's own arguments.
let shared;
for (const method of Object.getOwnPropertyNames(Yargs.prototype)) {
  if (method !== "constructor") Object.defineProperty(yargs, method, {
    get() {
      shared ??= new Yargs();
      const member = shared[method];
      return typeof member === "function" ? member.bind(shared) : member;
    },
  });
}

module.exports = host.module(Object.assign(yargs, { Yargs, hideBin }), "a part of yargs that is not modelled", "yargs");
