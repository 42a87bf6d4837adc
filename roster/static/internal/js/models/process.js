// The global process, in a container whose standard streams are pipes.
const host = require("./host");

const stream = (name, members) => Object.setPrototypeOf({ isTTY: undefined, columns: undefined, ...members }, host.inert(name));
const node = host.version("node") ?? host.unknown("the version of Node", "string");

const process = {
  env: host.environment(),
  get argv() {
    Object.defineProperty(process, "argv", { value: host.commandLine(), writable: true });
    return process.argv;
  },
  set argv(value) { Object.defineProperty(process, "argv", { value, writable: true }); },
  execPath: host.executable,
  platform: "linux",
  version: `v${node}`,
  versions: { node, v8: host.unknown("the version of V8", "string"), ...(host.runtime !== "node" && { [host.runtime]: host.unknown("a version", "string") }) },
  release: { name: "node" },
  stdin: stream("standard input", {
    readableEncoding: null,
    on(event, listener) {
      if (event === "data") require("./stdio").onData(listener);
      return this;
    },
    setEncoding(encoding) { return Object.assign(this, { readableEncoding: encoding }); },
    [Symbol.iterator]: () => require("./stdio").chunks(),
  }),
  stdout: stream("standard output", {
    _hear: undefined,
    write(text) {
      process.stdout._hear?.(text);
      return true;
    },
  }),
  stderr: stream("standard error"),
  _events: undefined,
  browser: undefined,
  send: undefined,
  type: undefined,
  defaultApp: undefined,
  pkg: undefined,
  exitCode: undefined,
  cwd: () => host.absolute("."),
  chdir: (path) => require("./fs").readdirSync(path) && host.chdir(path),
  exit: () => host.exit(),
  nextTick: (callback, ...args) => host.nextTick(() => callback(...args)),
  loadEnvFile: (path = ".env") => require("./dotenv").populate(process.env, host.parseDotenv(require("./fs").readFileSync(path, "utf8"))),
  getBuiltinModule: (name) => require(name),
  [Symbol.toStringTag]: "process",
};
for (const name of "on once addListener prependListener off removeListener removeAllListeners emit listeners listenerCount".split(" ")) {
  process[name] = (event, ...rest) => {
    if (event === "unhandledRejection" || event === "uncaughtException") host.survive(event);
    return require("./events").prototype[name].call(process, event, ...rest);
  };
}

module.exports = host.module(process, "the module node:process");
