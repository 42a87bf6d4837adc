// commander. It accepts any command line, since start-up is taken to succeed. For
// what it does not know, the real one is read.
const host = require("./host");

const unmodelled = () => host.gap("commander is used in a way that is not modelled", host.unmodelled("commander"));

const camelCase = (name) => name.replace(/-(.)/g, (_, letter) => letter.toUpperCase());

// Adds methods that store their argument and return the object.
function setters(target, fields) {
  for (const [method, field] of Object.entries(fields)) {
    target.prototype[method] = function (value = true) {
      this[field] = value;
      return this;
    };
  }
}

function chainable(target, methods) {
  for (const method of methods.split(" ")) target.prototype[method] = function () { return this; };
}

class Option {
  constructor(flags) {
    const names = flags.split(/[ ,|]+/).filter((word) => word[0] === "-");
    this.flags = flags;
    this.names = names;
    this.long = names.at(-1);
    this.negate = this.long.startsWith("--no-");
    this.required = flags.includes("<");
    this.optional = !this.required && flags.includes("[");
    this.variadic = flags.includes("...");
  }
  name() { return this.long.replace(/^--?/, ""); }
  attributeName() { return camelCase(this.negate ? this.name().slice(3) : this.name()); }
  default(value) { return Object.assign(this, { defaultValue: value }); }
}
setters(Option, { argParser: "parseArg", env: "envVar", preset: "presetArg", implies: "implied" });
chainable(Option, "choices conflicts hideHelp makeOptionMandatory helpGroup");

class Argument {
  constructor(spec) { this.variadic = spec.includes("..."); }
  default(value) { return Object.assign(this, { defaultValue: value }); }
}
setters(Argument, { argParser: "parseArg" });
chainable(Argument, "choices argRequired argOptional");

// The last arguments of option() and argument() are a parser, a default, or both.
const configure = (target, parser, value) =>
  typeof parser === "function" ? target.argParser(parser).default(value) : target.default(parser instanceof RegExp ? value : parser);

class Command {
  commands = [];
  options = [];
  registeredArguments = [];
  args = [];
  parent = null;
  #aliases = [];
  #hooks = [];
  #values = {};
  #sources = {};

  constructor(name = "") { this._name = name; }
  createCommand(name) { return new Command(name); }
  createOption(flags) { return new Option(flags); }
  name(name) { return name === undefined ? this._name : Object.assign(this, { _name: name }); }
  version(version) { return version === undefined ? this._version : Object.assign(this, { _version: version }); }
  alias(name) { return this.aliases([name]); }
  aliases(names) { return names ? this.#add(this.#aliases, ...names) : this.#aliases; }
  #add(list, ...items) {
    list.push(...items);
    return this;
  }
  hook(event, hook) {
    if (!/^(preAction|option:.*|command:\*|--help|.*Help)$/.test(event)) unmodelled();
    return this.#add(this.#hooks, { event, hook });
  }
  on(event, listener) { return this.hook(event, listener); }
  help() { host.exit(); }
  error() { host.exit(); }

  command(spec, second, third) {
    const [name, ...args] = spec.trim().split(/\s+/);
    const command = this.createCommand(name).arguments(args.join(" "));
    if (typeof second !== "string") return this.addCommand(command, second) && command;
    return this.addCommand(command.action(() => host.gap("the subcommand is a program of its own")), third);
  }
  addCommand(command, options) {
    this.commands.push(Object.assign(command, { parent: this }));
    if (options?.isDefault) this._defaultCommand = command;
    return this;
  }
  addArgument(argument) { return this.#add(this.registeredArguments, argument); }
  argument(spec, _, parser, value) { return this.addArgument(configure(new Argument(spec), parser, value)); }
  arguments(specs) { return specs.split(" ").filter(Boolean).reduce((command, spec) => command.argument(spec), this); }
  option(flags, _, parser, value) { return this.addOption(configure(new Option(flags), parser, value)); }
  requiredOption(...args) { return this.option(...args); }
  addOption(option) {
    const key = option.attributeName();
    if (option.defaultValue !== undefined) this.setOptionValueWithSource(key, option.defaultValue, "default");
    else if (option.negate && !this.options.some((other) => other.attributeName() === key)) this.setOptionValueWithSource(key, true, "default");
    return this.#add(this.options, option);
  }

  opts() { return this.#values; }
  optsWithGlobals() { return { ...this.opts(), ...this.parent?.optsWithGlobals() }; }
  getOptionValue(key) { return this.#values[key]; }
  getOptionValueSource(key) { return this.#sources[key]; }
  getOptionValueSourceWithGlobals(key) { return this.parent?.getOptionValueSourceWithGlobals(key) ?? this.#sources[key]; }
  setOptionValue(key, value) { return this.setOptionValueWithSource(key, value); }
  setOptionValueWithSource(key, value, source) {
    this.#values[key] = value;
    if (this._asProperties) this[key] = value;
    this.#sources[key] = source;
    return this;
  }

  #give(option, given, source) {
    const key = option.attributeName();
    const earlier = this.#sources[key] === "cli" ? this.#values[key] : [];
    const text = given ?? option.presetArg;
    let value = text ?? !option.negate;
    if (option.parseArg && (text !== undefined || !option.optional)) value = option.parseArg(text, this.#values[key]);
    else if (option.variadic && text !== undefined) value = [...earlier, text];
    this.setOptionValueWithSource(key, value, source);
    for (const [other, implied] of Object.entries(option.implied ?? {})) {
      if (this.#sources[other] !== "cli" && this.#sources[other] !== "env") this.setOptionValueWithSource(other, implied, "implied");
    }
    for (const { event, hook } of this.#hooks) if (event === `option:${option.name()}`) hook.call(this, text);
  }

  // Takes this command's options out of args, and returns the rest.
  #takeOptions(args) {
    const rest = [];
    const given = new Set();
    const named = (flag) => this.options.find(({ names }) => names.includes(flag));
    const hasValue = () => args.length > 0 && args[0][0] !== "-";
    while (args.length > 0) {
      const arg = args.shift();
      const [, flag, inline] = /^([^=]*)(?:=(.*))?$/s.exec(arg);
      const option = named(flag);
      const short = !option && !host.isUnknown(arg) && /^-[^-]./.test(arg) && named(arg.slice(0, 2));
      const ends = arg === "--" || (this._positional && this.#subcommand(arg)) || (this._passThrough && arg[0] !== "-");
      if (ends) rest.push(arg, ...args.splice(0));
      else if (short) args.unshift(arg.slice(0, 2), (short.required || short.optional ? "" : "-") + arg.slice(2));
      else if (!option) rest.push(arg);
      else {
        given.add(option);
        this.#give(option, inline ?? (option.required || (option.optional && hasValue()) ? args.shift() : undefined), "cli");
        while (option.variadic && hasValue()) this.#give(option, args.shift(), "cli");
      }
    }
    for (const option of this.options.filter((one) => !given.has(one))) {
      const takesValue = option.required || option.optional;
      const fromEnv = option.envVar && process.env[option.envVar];
      const possible = host.option(option.long, takesValue ? "string" : "boolean");
      if (possible !== undefined) this.#give(option, takesValue ? possible : undefined, "cli");
      else if (fromEnv !== undefined) this.#give(option, takesValue ? fromEnv : undefined, "env");
    }
    return rest;
  }

  #subcommand(name) { return this.commands.find((command) => command._name === name || command.#aliases.includes(name)); }

  // Returns the steps that running the command takes.
  #steps(args, outer) {
    const rest = this.#takeOptions(args);
    const named = this.#subcommand(rest[0]);
    const chain = [...outer, this];
    if (named ?? this._defaultCommand) return (named ?? this._defaultCommand).#steps(rest.slice(named ? 1 : 0), chain);
    this.args = rest.filter((arg) => arg !== "--");
    const operands = this.args.filter((arg) => arg[0] !== "-" || this._lenient || this._passThrough);
    this.processedArgs = this.registeredArguments.map(({ variadic, parseArg, defaultValue }, i) => {
      if (variadic && parseArg) return operands.slice(i).reduce((total, text) => parseArg(text, total), defaultValue);
      if (variadic) return operands.length > i ? operands.slice(i) : (defaultValue ?? []);
      return operands[i] === undefined ? defaultValue : parseArg ? parseArg(operands[i], defaultValue) : operands[i];
    });
    const fallbacks = operands.length > 0 ? this.#hooks.filter(({ event }) => event === "command:*") : [];
    if (!this._action) return fallbacks.map(({ hook }) => () => hook.call(this, operands, []));
    const hooks = chain.flatMap((command) => command.#hooks.filter(({ event }) => event === "preAction").map(({ hook }) => () => hook(command, this)));
    return [...hooks, () => this._action(...this.processedArgs, this.opts(), this)];
  }

  #start(argv = process.argv, options) {
    if (this._throws) host.mayThrow(host.unmodelled("commander"));
    return this.#steps(host.givenArguments(argv).slice(options?.from === "user" ? 0 : 2), []);
  }

  parse(argv, options) {
    let last;
    for (const step of this.#start(argv, options)) last = last instanceof Promise ? last.then(step) : step();
    return this;
  }
  async parseAsync(argv, options) {
    for (const step of this.#start(argv, options)) await step();
    return this;
  }
}
setters(Command, {
  action: "_action",
  exitOverride: "_throws",
  allowUnknownOption: "_lenient",
  enablePositionalOptions: "_positional",
  passThroughOptions: "_passThrough",
  storeOptionsAsProperties: "_asProperties",
});
chainable(
  Command,
  "addHelpCommand addHelpText allowExcessArguments commandsGroup configureHelp configureOutput " +
    "description helpCommand helpGroup helpOption optionsGroup outputHelp " +
    "showHelpAfterError showSuggestionAfterError summary usage",
);

for (const method of ["combineFlagAndOptionalValue", "copyInheritedSettings", "parseOptions"]) Command.prototype[method] = unmodelled;

class CommanderError extends Error {}

module.exports = host.module(
  {
    Command, Option, Argument, CommanderError,
    InvalidArgumentError: CommanderError,
    InvalidOptionArgumentError: CommanderError,
    program: new Command(),
    createCommand: (name) => new Command(name),
    createOption: (flags) => new Option(flags),
    createArgument: (spec) => new Argument(spec),
  },
  "a part of commander that is not modelled", "commander",
);
