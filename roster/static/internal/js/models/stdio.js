// A client on standard input, for a server that speaks JSON-RPC without an SDK.
const host = require("./host");

// Makes a server of the answer to tools/list, so that it is listed like any other.
function adopt(answer, greeting) {
  const { Server, StdioServerTransport } = require("./sdk");
  const server = new Server(greeting?.serverInfo, { instructions: greeting?.instructions, capabilities: { tools: {} } });
  server._sdk = "";
  server.setRequestHandler("tools/list", ({ params }) => (params.cursor === undefined ? answer : host.unknown("a later page")));
  server.connect(new StdioServerTransport());
}

// Returns the messages to send, and listens for the answers.
function converse() {
  let greeting;
  const hear = (text) => {
    host.split(host.sentJSON(text), (message) => {
      if (!message || host.isUnknown(message) || host.isUnknown(message.id) || !message.result) return;
      if (message.id === 1) greeting = message.result;
      if (message.id === 2) adopt(message.result, greeting);
    });
  };
  process.stdout._hear = console.log = hear;
  return [
    { id: 1, method: "initialize", params: require("./transport").client },
    { method: "notifications/initialized" },
    { id: 2, method: "tools/list", params: {} },
  ].map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
}

/** @type {(line: string) => string | Buffer} */
const chunkOf = (line) => (process.stdin.readableEncoding ? line : Buffer.from(line));
const listeners = [];

function onData(listener) {
  if (listeners.push(listener) !== 1) return;
  host.onRequest(async () => {
    for (const line of converse()) {
      for (const one of listeners) one(chunkOf(line));
      await new Promise((resolve) => setTimeout(resolve));
    }
  });
}

function createInterface(options) {
  if ((options.input ?? options) !== process.stdin) return host.unknown("the lines of a stream", "object");
  const lines = Object.setPrototypeOf(
    {
      on(event, listener) {
        if (event === "line") onData((chunk) => listener(`${chunk}`.trim()));
        return lines;
      },
      [Symbol.iterator]: () => converse().map((line) => line.trim()).values(),
    },
    host.unknown("what a user types", "object"),
  );
  return lines;
}

module.exports = { onData, chunks: () => converse().map(chunkOf).values(), readline: host.module({ createInterface }, "the module node:readline") };
