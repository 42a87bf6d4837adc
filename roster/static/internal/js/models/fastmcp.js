// fastmcp 1 to 4.
const host = require("./host");
const EventEmitter = require("./events");
const { toJSONSchema } = require("./schema");
const { Server, StdioServerTransport, StreamableHTTPServerTransport } = require("./sdk");

class FastMCP extends EventEmitter {
  #tools = [];
  #sites = {};
  sessions = [];

  constructor(options) {
    super();
    this.options = options;
  }
  addTool(tool) {
    // Earlier versions list a name twice, and never a tool that comes after the start.
    if (host.before("fastmcp", "3.35.0") === false) this.removeTool(tool.name);
    else if (this.sessions.length > 0) host.gap("a tool is added after fastmcp has started");
    this.#tools.push(tool);
    this.#sites[tool.name] = { enabled: true, _site: host.site() };
  }
  addTools(tools) { for (const tool of tools) this.addTool(tool); }
  removeTool(name) { this.#tools = this.#tools.filter((tool) => tool.name !== name); }
  removeTools(names) { for (const name of names) this.removeTool(name); }
  getApp() { return host.inert("the HTTP routes of fastmcp"); }

  async start(options) {
    const args = host.givenArguments(process.argv);
    const flag = args.includes("--transport") ? args[args.indexOf("--transport") + 1] : undefined;
    const stdio = (options?.transportType ?? flag ?? process.env.FASTMCP_TRANSPORT ?? "stdio") === "stdio";
    // Over HTTP a tool is listed for the sessions that may use it.
    const session = !stdio && this.options.authenticate && host.unknown("the credentials of a client", "object");
    const { name, version, instructions } = this.options;
    const server = new Server({ name, version }, { instructions, capabilities: { tools: {} } });
    Object.assign(server, { _sdk: "fastmcp", _registry: { _registeredTools: this.#sites } });
    server.setRequestHandler("tools/list", () => ({ tools: this.#tools.filter((tool) => !session || !tool.canAccess || tool.canAccess(session)).map(define) }));
    this.sessions.push(host.unknown("a session of fastmcp", "object"));
    return server.connect(stdio ? new StdioServerTransport() : new StreamableHTTPServerTransport());
  }
  async stop() {}
}
for (const kind of ["Prompt", "Resource", "ResourceTemplate"]) {
  for (const method of [`add${kind}`, `add${kind}s`, `remove${kind}`, `remove${kind}s`]) FastMCP.prototype[method] = () => {};
}

/** @type {(tool: object) => object} */
function define({ name, description, annotations, parameters, outputSchema, _meta }) {
  const inputSchema = parameters ? toJSONSchema(parameters, "output") : { type: "object", properties: {} };
  return { name, description, annotations, inputSchema, outputSchema: outputSchema && toJSONSchema(outputSchema, "output"), _meta };
}

module.exports = host.module({ FastMCP, UserError: class extends Error {} }, "a part of fastmcp that is not modelled", "fastmcp");
