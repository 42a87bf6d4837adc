// dotenv. For the options and variables that it does not know, the real one is read.
const host = require("./host");

const known = ["path", "override", "processEnv", "quiet", "debug"];
const switches = "KEY PATH OVERRIDE ENCODING CONFIG_PATH CONFIG_OVERRIDE CONFIG_ENCODING".split(" ").map((name) => `DOTENV_${name}`);

function populate(target, values, { override } = {}) {
  for (const [name, value] of Object.entries(values)) if (override || target[name] === undefined) target[name] = value;
}

/** @type {(options?: { path?: unknown, override?: boolean, processEnv?: object }) => { parsed: object, error?: Error }} */
function config(options = {}) {
  const paths = [options.path || ".env"].flat().map((path) => `${path}`);
  const odd = Object.keys(options).some((name) => !known.includes(name)) || switches.some(host.isSet) ||
    (host.before("dotenv", "16.4.0") && Array.isArray(options.path)) || paths.some((path) => !host.isUnknown(path) && path[0] === "~");
  if (odd) host.gap("dotenv is configured in a way that is not modelled", host.unmodelled("dotenv"));
  const result = { parsed: {} };
  for (const path of paths) {
    const text = host.read(path);
    if (text === undefined) result.error = Object.assign(new Error(host.unknown("the message of an error", "string")), { code: "ENOENT" });
    else populate(result.parsed, host.parseDotenv(text), options);
  }
  populate(options.processEnv ?? process.env, result.parsed, options);
  return result.error && host.before("dotenv", "16.4.0") ? { error: result.error } : result;
}

module.exports = host.module({ config, configDotenv: config, populate, parse: (text) => host.parseDotenv(`${text}`) }, "the package dotenv", "dotenv");
Object.defineProperty(module.exports, "configured", { get: config });
