// The SDK's transports, and the client at their other end.
const host = require("./host");

const client = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "rollcall", version: "0" } };

class Transport {
  sessionId = undefined;
  async start() {}
  async close() {}
  async send(message) { this._hear?.(message); }
  async handleRequest() {}
  async handlePostMessage() {}
}

class StdioServerTransport extends Transport {
  constructor(stdin = process.stdin, stdout = process.stdout) {
    super();
    this._stdin = stdin;
    this._stdout = stdout;
  }
}

class InMemoryTransport extends Transport {
  _messageQueue = [];
  static createLinkedPair = () => [new InMemoryTransport(), new InMemoryTransport()];
}

/** @type {(transport: object) => "" | "memory" | "http" | "stdio"} */
function transportOf(transport) {
  if (host.isUnknown(transport)) return "";
  if ("_otherTransport" in transport || "_messageQueue" in transport) return "memory";
  return "handleRequest" in transport && !("_stdin" in transport) ? "http" : "stdio";
}

/**
 * Returns the result of a request. It passes through a transport that is built on
 * the SDK's, since a subclass or a wrapper may change it on the way.
 * @type {(server: object, request: object) => Promise<object>}
 */
function ask(server, request) {
  return host.split(server.transport, (transport) => {
    if (!transport || host.isUnknown(transport)) return server._answer(request);
    const ends = [transport, ...Object.values(transport)].filter((part) => !host.isUnknown(part) && part instanceof Transport);
    if (ends.length === 0 && !("_stdin" in transport)) return server._answer(request);
    return new Promise((resolve) => {
      const hear = (message) => message?.id === ask.id && resolve(message.result);
      for (const end of ends) end._hear = hear;
      process.stdout._hear = (text) => hear(host.sentJSON(text));
      transport.onmessage({ jsonrpc: "2.0", id: ask.id, ...request }, {});
    });
  });
}
ask.id = 3; // after those of stdio.js

module.exports = { client, ask, transportOf, Transport, StdioServerTransport, InMemoryTransport };
