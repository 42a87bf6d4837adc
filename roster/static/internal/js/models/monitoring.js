// Sentry's SDK, which observes a server and changes nothing that it serves.
const host = require("./host");

const span = host.inert("a span of a trace");
const within = (...args) => args.at(-1)(span);

const sdk = { wrapMcpServerWithSentry: (server) => server };
for (const name of ["startSpan", "startSpanManual", "startNewTrace", "continueTrace", "withScope", "withIsolationScope"]) sdk[name] = within;

module.exports = Object.setPrototypeOf(host.module(sdk, "Sentry's SDK"), host.unknown("Sentry's SDK", "object"));
