// tmcp, with its transports and its adapters for zod. The other adapters are read.
const host = require("./host");
const { toJSONSchema } = require("./schema");
const sdk = require("./sdk");

const define = (options, execute) => ({ ...options, execute });

class McpServer {
  #inner;
  #options;
  ctx = Object.setPrototypeOf({ auth: undefined, sessionId: undefined }, host.inert("the context of a request"));

  constructor(info, options) {
    this.#options = options;
    this.#inner = new sdk.McpServer2(info, { instructions: options?.instructions });
    this.server = Object.assign(this.#inner.server, { _sdk: "tmcp" });
    this.#inner.setToolRequestHandlers();
    const listRegistered = this.server._requestHandlers.get("tools/list");
    this.server.setRequestHandler("tools/list", () => this.#list(listRegistered));
  }
  withContext() { return this; }
  currentClientInfo() { return this.server.getClientVersion(); }
  currentClientCapabilities() { return this.server.getClientCapabilities(); }
  tools(tools) { for (const tool of tools) this.tool(tool); }
  tool(tool) {
    const { name, title, description, annotations, icons, _meta, schema, outputSchema, enabled } = tool;
    if (!host.isUnknown(name)) delete this.#inner._registeredTools[name];
    const registered = this.#inner.registerTool(name, { title: title || description, description, annotations, icons, _meta });
    Object.assign(registered, { schemas: { inputSchema: schema, outputSchema }, test: enabled });
  }

  async #list(listRegistered) {
    const { adapter, capabilities } = this.#options;
    if (!capabilities?.tools) return { tools: [] };
    for (const tool of Object.values(this.#inner._registeredTools)) {
      for (const [field, schema] of Object.entries(tool.schemas)) {
        if (schema && adapter) tool[field] = sdk.fromJsonSchema(await adapter.toJsonSchema(schema));
      }
      try {
        tool.enabled = !tool.test || (await tool.test()) !== false;
      } catch {
        tool.enabled = false;
      }
    }
    return listRegistered();
  }
}
for (const method of "on changed log progress prompt prompts resource resources template templates".split(" ")) {
  McpServer.prototype[method] = () => {};
}

class StdioTransport {
  constructor(server) { this.listen = () => void server.server.connect(new sdk.StdioServerTransport()); }
}

class HttpTransport {
  constructor(server) { host.onRequest(() => server.server.connect(new sdk.StreamableHTTPServerTransport())); }
  respond() { return host.request("the response of tmcp"); }
}

class ZodJsonSchemaAdapter {
  toJsonSchema(schema) { return toJSONSchema(schema, "output"); }
}

module.exports = host.module(
  {
    McpServer, StdioTransport, HttpTransport, ZodJsonSchemaAdapter,
    SseTransport: HttpTransport,
    ZodV3JsonSchemaAdapter: ZodJsonSchemaAdapter,
    JsonSchemaAdapter: class {},
    defineTool: define, definePrompt: define, defineResource: define, defineTemplate: define,
  },
  "a part of tmcp that is not modelled",
);
