// The official TypeScript SDK, versions 1 and 2: every module of each package.
const host = require("./host");
const { toJSONSchema, isSchema, isShape, isObjectSchema, isZod4 } = require("./schema");
const { client, ask, transportOf, Transport, StdioServerTransport, InMemoryTransport } = require("./transport");

const SDK = "@modelcontextprotocol/sdk";
const context = () => Object.setPrototypeOf({ sessionId: undefined, authInfo: undefined, _meta: undefined }, host.inert("the context of a request"));

/** @type {(target: object, names: string, stub: Function) => void} */
function ignore(target, names, stub) {
  for (const name of names.split(" ")) target[name] = stub;
}

// A method is named by a string or by the schema of its request, from any zod.
function methodOf(request) {
  if (typeof request === "string") return request;
  const literal = request.shape?.method ?? request._zod?.def.shape.method;
  return literal._zod ? literal._zod.def.values[0] : literal.value;
}

class Server {
  _requestHandlers = new Map([["initialize", (request) => this._oninitialize(request)]]);
  _notificationHandlers = new Map([["notifications/initialized", () => this.oninitialized?.()]]);
  _sdk = SDK;

  constructor(info, options) {
    host.server(this, this._sdk);
    this._serverInfo = info;
    this._options = options;
    this._instructions = options?.instructions;
    this._capabilities = options?.capabilities ?? {};
    if (options?.extensions?.length > 0) host.gap("the server has extensions");
  }
  get transport() { return this._transport; }
  getCapabilities() { return this._capabilities; }
  registerCapabilities(more) {
    if (this._transport) throw new Error("Cannot register capabilities after connecting to transport");
    this._capabilities = { ...this._capabilities, ...more };
  }
  getClientCapabilities() { return this._clientCapabilities; }
  getClientVersion() { return this._clientVersion; }
  getNegotiatedProtocolVersion() { return client.protocolVersion; }

  assertCanSetRequestHandler(method) {
    if (this._requestHandlers.has(method)) throw new Error(`A request handler for ${method} already exists, which would be overridden`);
  }
  setRequestHandler(request, ...rest) {
    host.split(request, (one) => {
      const method = host.isUnknown(one) ? one : methodOf(one);
      if (host.isUnknown(method)) return host.gap("a handler is set for a method that is not known", method);
      const [needed] = /^(tools|prompts|resources)(?=\/)/.exec(method) ?? [];
      if (needed && !this._capabilities[needed] && !host.before(SDK, "1.0.0")) throw new Error(`Server does not support ${needed} (required for ${method})`);
      this._requestHandlers.set(method, rest.at(-1));
    });
  }
  removeRequestHandler(method) { this._requestHandlers.delete(method); }
  setNotificationHandler(notification, handler) {
    if (!host.isUnknown(notification)) this._notificationHandlers.set(methodOf(notification), handler);
  }

  async _oninitialize() {
    this._clientCapabilities = client.capabilities;
    this._clientVersion = client.clientInfo;
    const { protocolVersion } = client;
    return { protocolVersion, capabilities: this._capabilities, serverInfo: this._serverInfo, instructions: this._instructions };
  }

  // A server without a handler lists no tools.
  async _answer(request) {
    const handler = this._requestHandlers.get(request.method) ?? this.fallbackRequestHandler;
    return handler ? handler(request, context()) : { tools: [] };
  }

  async connect(transport) {
    this._transport = transport;
    host.split(transport, (one) => {
      const kind = transportOf(one);
      if (kind !== "memory") host.serve(this, kind);
      if (host.isUnknown(one)) return;
      one.onmessage = async (request) => {
        if (request.id === ask.id) one.send({ jsonrpc: "2.0", id: request.id, result: await this._answer(request) });
      };
    });
    setTimeout(async () => {
      try {
        this._greeting = await this._answer({ method: "initialize", params: client });
        await this._notificationHandlers.get("notifications/initialized")({ method: "notifications/initialized" });
      } catch {}
    });
  }
}
ignore(Server.prototype, "removeNotificationHandler", () => {});
ignore(
  Server.prototype,
  "close notification ping sendLoggingMessage sendResourceUpdated sendResourceListChanged sendToolListChanged sendPromptListChanged",
  async () => {},
);
ignore(Server.prototype, "request createMessage elicitInput listRoots", async () => {
  throw new Error("the client has no optional capabilities");
});

class McpServer {
  _registeredTools = {};
  _registeredResources = host.inert("the resources of a server");
  _registeredResourceTemplates = this._registeredResources;
  _registeredPrompts = host.inert("the prompts of a server");
  _entries = new Set();
  experimental = {
    tasks: { registerToolTask: (name, config, handler) => this.#register(name, config, handler, { taskSupport: "required", ...config.execution }) },
  };

  constructor(info, options) {
    this.server = new Server(info, options);
    this.server._registry = this;
    if (!options?.capabilities || !this._since("1.32.2")) return;
    if (options.capabilities.tools) this.setToolRequestHandlers();
    for (const capability of ["prompts", "resources"]) if (options.capabilities[capability]) this._entries.add(capability);
  }

  // A bundle does not say which version it holds. What is declared there counts as
  // served, and a behaviour that differs between versions is unknown.
  _before(version) { return host.before(SDK, version); }
  _since(version) { return !(this._before(version) ?? host.unknown("the version of the MCP SDK", "boolean")); }

  async connect(transport) { return this.server.connect(transport); }
  isConnected() { return this.server.transport !== undefined; }

  setToolRequestHandlers() {
    if (this._toolHandlersInitialized) return;
    this.server.assertCanSetRequestHandler("tools/list");
    this.server.assertCanSetRequestHandler("tools/call");
    this.server.registerCapabilities({ tools: { listChanged: true } });
    this.server.setRequestHandler(exports.ListToolsRequestSchema, () => ({
      tools: Object.entries(this._registeredTools).filter(([, tool]) => tool.enabled).map(([name, tool]) => this._define(name, tool)),
    }));
    this.server.setRequestHandler(exports.CallToolRequestSchema, () => host.request("the result of a tool"));
    this._toolHandlersInitialized = true;
  }

  _define(name, tool) {
    const from = (version, field) => (this._before(version) ? undefined : field);
    return {
      name,
      title: from("1.13.0", tool.title),
      description: tool.description,
      inputSchema: this._convert(tool.inputSchema, "input") ?? { type: "object", properties: {} },
      outputSchema: this._convert(tool.outputSchema, "output"),
      annotations: from("1.11.0", tool.annotations),
      icons: tool.icons,
      execution: tool.execution,
      _meta: from("1.18.0", tool._meta),
    };
  }

  _convert(schema, io) {
    return host.split(schema, (one) => (one && (host.isUnknown(one) || isObjectSchema(one)) ? toJSONSchema(one, io) : undefined));
  }

  // Makes the schema of an object from a shape.
  _schema(given) {
    return host.split(given, (one) => {
      if (!one || host.isUnknown(one)) return one || undefined;
      const majors = new Set(isShape(one) ? Object.values(one).filter((part) => !host.isUnknown(part)).map(isZod4) : []);
      if (majors.size > 1) throw new Error("Mixed Zod versions detected in object shape.");
      const early = this._before("1.23.0") && (isSchema(one) || majors.has(true));
      if (early || !(isSchema(one) || isShape(one))) return host.unknown("a schema that this version of the MCP SDK does not expect");
      return isSchema(one) ? one : require("./zod")[majors.has(true) ? "v4" : "v3"].object(one);
    });
  }

  _declared({ title, description, inputSchema, outputSchema, annotations, _meta }) {
    const execution = this._before("1.24.0") === false ? { taskSupport: "forbidden" } : undefined;
    return { title, description, inputSchema: this._schema(inputSchema), outputSchema: this._schema(outputSchema), annotations, _meta, execution };
  }

  // Resources and prompts are of no interest, but registering one can fail.
  _enter(capability, key) {
    if (!this._entries.has(capability)) this.server.registerCapabilities({ [capability]: { listChanged: true } });
    const entry = `${capability} ${key}`;
    if (!host.isUnknown(entry) && this._entries.has(entry)) throw new Error(`${key} is already registered`);
    const known = host.isUnknown(entry) ? capability : entry;
    this._entries.add(capability).add(known);
    return { enabled: true, enable() {}, disable() {}, update() {}, remove: () => this._entries.delete(entry) };
  }
  prompt(name) { return this._enter("prompts", name); }
  resource(name, uri) { return this._enter("resources", typeof uri === "string" ? uri : name); }
  registerPrompt(name) { return this._enter("prompts", name); }
  registerResource(name, uri) { return McpServer.prototype.resource.call(this, name, uri); }
  setPromptRequestHandlers() { this._entries.add("prompts"); }
  setResourceRequestHandlers() { this._entries.add("resources"); }

  // Version 1 goes on using the first name.
  _renamed(first) { return first; }

  #register(name, config, handler, execution) {
    if (!host.isUnknown(name) && !execution && this._registeredTools[name]) throw new Error(`Tool ${name} is already registered`);
    const tool = {
      ...this._declared(config),
      ...(execution && { execution }),
      handler,
      callback: handler,
      enabled: true,
      _site: host.site(),
      enable: () => tool.update({ enabled: true }),
      disable: () => tool.update({ enabled: false }),
      remove: () => tool.update({ name: null }),
      update: (changes) => {
        if (changes.name !== undefined && changes.name !== name) {
          delete this._registeredTools[name];
          if (changes.name) this._registeredTools[changes.name] = tool;
          if (changes.name) name = this._renamed(name, changes.name);
        }
        for (const key of ["title", "description", "annotations", "_meta", "enabled"]) if (changes[key] !== undefined) tool[key] = changes[key];
        if (changes.icons !== undefined && "icons" in tool) tool.icons = changes.icons;
        if (changes.paramsSchema !== undefined) tool.inputSchema = this._schema(changes.paramsSchema);
        if (changes.outputSchema !== undefined) tool.outputSchema = this._since("1.24.0") ? this._schema(changes.outputSchema) : host.unknown("an updated output schema");
      },
    };
    this._registeredTools[name] = tool;
    this.setToolRequestHandlers();
    return tool;
  }

  registerTool(name, config, handler) {
    if (this._before("1.12.0")) throw new TypeError("registerTool is not a function");
    return this.#register(name, config, handler);
  }

  // tool(name, [description], [shape], [annotations], handler)
  tool(name, ...rest) {
    const handler = rest.pop();
    const unknownText = rest.length === 3 && host.isUnknown(rest[0]);
    const [description, first, second] = unknownText || typeof rest[0] === "string" ? rest : [undefined, ...rest];
    return host.split(first, (one) => {
      let fields = { inputSchema: one, annotations: second };
      if (host.isUnknown(one)) fields.annotations ??= one;
      else if (typeof one !== "object" || one === null) fields = {};
      else if (!isShape(one)) {
        // Versions differ on an object that is neither a shape nor plain annotations.
        const odd = Object.values(one).some((value) => typeof value === "object") && host.unknown("an argument that the MCP SDK does not expect");
        if (odd) host.mayThrow(odd);
        fields = odd ? { inputSchema: odd, annotations: odd } : { annotations: one };
      }
      return this.#register(name, { description, ...fields }, handler);
    });
  }
}
ignore(McpServer.prototype, "close sendLoggingMessage", async () => {});
ignore(
  McpServer.prototype,
  "sendResourceListChanged sendToolListChanged sendPromptListChanged setCompletionRequestHandler",
  () => {},
);

class McpServer2 extends McpServer {
  _before() { return false; }
  _convert(schema, io) { return schema ? toJSONSchema(schema, io) : undefined; }
  _declared(config) { return { ...super._declared(config), icons: config.icons, execution: undefined }; }
  _renamed(_, latest) { return latest; }
}

// What a client gets from tools/list. The reader calls it once start-up is over.
async function listTools(server) {
  const registry = server._registry?._registeredTools ?? {};
  const siteOf = (name) => (host.isUnknown(name) ? undefined : registry[name]?._site);
  const maxPages = 200;
  for (let page = 0, cursor; ; page++) {
    const result = await ask(server, { method: "tools/list", params: cursor === undefined ? {} : { cursor } });
    for (const tool of result.tools) host.declare(server, tool, siteOf(tool.name));
    cursor = result.nextCursor;
    if (cursor === undefined || cursor === null) break;
    if (page < maxPages && !host.isUnknown(cursor)) continue;
    host.gap("the pages of the list do not end", cursor);
    break;
  }
  for (const [name, tool] of Object.entries(registry)) {
    if (!tool.enabled) host.declare(server, server._registry._define(name, tool), tool._site, "the server enables it while it runs");
  }
  const { serverInfo = server._serverInfo, instructions = server._instructions } = server._greeting ?? {};
  host.listed(server, serverInfo?.name, serverInfo?.version, instructions, server._sdk);
}

class Client {
  constructor() { Object.setPrototypeOf(this, host.remote("another MCP server")); }
}

class McpError extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

const serveWith = (factory, transport) => async () => (await factory({ era: "legacy", authInfo: undefined })).connect(transport);

Object.assign(exports, {
  listTools, Server, McpServer, McpServer2, Client, StdioServerTransport, InMemoryTransport, McpError,
  ProtocolError: McpError,
  SSEServerTransport: Transport,
  StreamableHTTPServerTransport: Transport,
  NodeStreamableHTTPServerTransport: Transport,
  WebStandardStreamableHTTPServerTransport: Transport,
  ResourceTemplate: class {},
  completable: (schema) => schema,
  fromJsonSchema: (schema) => ({ "~standard": { jsonSchema: { input: () => schema, output: () => schema } } }),
  toJsonSchemaCompat: (schema, options) => toJSONSchema(schema, options?.pipeStrategy ?? "input", options?.target && { target: options.target }),
  normalizeObjectSchema: (schema) => (schema && (isSchema(schema) ? isObjectSchema(schema) : Object.keys(schema).length > 0) ? schema : undefined),
  serveStdio(factory) {
    setTimeout(serveWith(factory, new StdioServerTransport()));
    return host.inert("the handle of serveStdio");
  },
  createMcpHandler(factory) {
    host.onRequest(serveWith(factory, new Transport()));
    return host.inert("the handler of createMcpHandler");
  },
});

const methods = {
  InitializeRequest: "initialize",
  InitializedNotification: "notifications/initialized",
  ListToolsRequest: "tools/list",
  CallToolRequest: "tools/call",
  PingRequest: "ping",
  CompleteRequest: "completion/complete",
  SetLevelRequest: "logging/setLevel",
  ListPromptsRequest: "prompts/list",
  GetPromptRequest: "prompts/get",
  ListResourcesRequest: "resources/list",
  ListResourceTemplatesRequest: "resources/templates/list",
  ReadResourceRequest: "resources/read",
  SubscribeRequest: "resources/subscribe",
  UnsubscribeRequest: "resources/unsubscribe",
  ListRootsRequest: "roots/list",
  ListTasksRequest: "tasks/list",
  GetTaskRequest: "tasks/get",
  GetTaskPayloadRequest: "tasks/result",
  CancelTaskRequest: "tasks/cancel",
};
for (const [name, value] of Object.entries(methods)) {
  exports[`${name}Schema`] = { shape: { method: { value } }, parse: (message) => message };
}

exports.v2 = host.module({ ...exports, McpServer: McpServer2 }, "a part of the MCP SDK that is not modelled");
host.module(exports, "a part of the MCP SDK that is not modelled");
