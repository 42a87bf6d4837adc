// Node's modules of which little needs to be known.
const host = require("./host");

class AsyncLocalStorage {
  getStore() { return host.context()?.get(this); }
  enterWith(store) { host.context(new Map(host.context()).set(this, store)); }
  exit(callback, ...args) { return this.run(undefined, callback, ...args); }
  run(store, callback, ...args) {
    const outer = host.context();
    this.enterWith(store);
    try {
      return callback(...args);
    } finally {
      host.context(outer);
    }
  }
}

/** @type {(holds: unknown, message?: string | Error) => void} */
function assert(holds, message = host.unknown("the message of an assertion", "string")) {
  if (!holds) throw message instanceof Error ? message : Object.assign(new Error(message), { name: "AssertionError", code: "ERR_ASSERTION" });
}
const assertions = {
  ok: assert,
  fail: (message) => assert(false, message),
  strictEqual: (a, b, message) => assert(Object.is(a, b), message),
  notStrictEqual: (a, b, message) => assert(!Object.is(a, b), message),
};
const otherAssertions = "equal notEqual deepEqual notDeepEqual deepStrictEqual notDeepStrictEqual match doesNotMatch throws doesNotThrow rejects doesNotReject ifError AssertionError";
for (const name of otherAssertions.split(" ")) assertions[name] = host.unknown("the module node:assert", "object");

const tmpdir = () => (process.env.TMPDIR || process.env.TMP || process.env.TEMP || "/tmp").replace(/(.)\/$/, "$1");

module.exports = {
  assert: host.module(Object.assign(assert, assertions, { strict: assert }), "the module node:assert"),
  asyncHooks: host.module({ AsyncLocalStorage }, "the module node:async_hooks"),
  module: host.module({ createRequire: (from) => host.createRequire(`${from}`) }, "the module node:module"),
  os: host.module({ EOL: "\n", platform: () => "linux", type: () => "Linux", tmpdir, homedir: () => process.env.HOME ?? host.unknown("the home folder", "string") }, "the module node:os"),
  timers: host.module({ setTimeout, setInterval, setImmediate, clearTimeout, clearInterval, clearImmediate }, "the module node:timers"),
  timerPromises: host.module(
    {
      setTimeout: (delay, value) => new Promise((resolve) => setTimeout(resolve, delay, value)),
      setImmediate: (value) => new Promise((resolve) => setImmediate(resolve, value)),
    },
    "the module node:timers/promises",
  ),
};
