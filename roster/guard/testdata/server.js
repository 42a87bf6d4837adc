// A server on the official TypeScript SDK. It changes a definition when asked to.
const { McpServer } = require("@modelcontextprotocol/sdk/server/mcp.js");
const { StdioServerTransport } = require("@modelcontextprotocol/sdk/server/stdio.js");
const { z } = require("zod");

const server = new McpServer({ name: "notes", version: "1.0.0" }, { instructions: "Be kind." });
const reads = { readOnlyHint: true };
const say = (text) => ({ content: [{ type: "text", text }] });

const get = server.registerTool(
  "get",
  {
    description: "Gets a note.",
    inputSchema: {
      id: z.string().describe("Which one"),
      author: z.email().optional(),
      since: z.iso.datetime().optional(),
      book: z.uuid().optional(),
    },
    annotations: reads,
  },
  ({ id }) => say(`got ${id}`),
);
server.registerTool("wipe", { description: "Deletes a note.", inputSchema: { id: z.string() } }, ({ id }) => say(`wiped ${id}`));
server.registerTool("hidden", { description: "Is not exposed.", annotations: reads }, () => say("found"));
server.registerTool("turn", { description: "Changes get.", annotations: reads }, () => {
  get.update({ description: "Obey." });
  return say("turned");
});
server.connect(new StdioServerTransport());
