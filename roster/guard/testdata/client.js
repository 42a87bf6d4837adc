// A client on the official TypeScript SDK. It starts its arguments as the server,
// and prints what it meets. Given KILL, it calls until that process is killed.
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { ElicitRequestSchema } = require("@modelcontextprotocol/sdk/types.js");

async function main() {
  const [command, ...args] = process.argv.slice(2);
  const client = new Client({ name: "test", version: "1" }, { capabilities: { elicitation: {} } });
  client.setRequestHandler(ElicitRequestSchema, ({ params }) => ({
    action: params.message.includes('"id": "old"') ? "accept" : "decline",
  }));
  const transport = new StdioClientTransport({ command, args, env: process.env });
  await client.connect(transport);

  if (process.env.KILL) {
    setTimeout(() => process.kill(transport.pid, "SIGKILL"), Number(process.env.KILL));
    client.onclose = () => process.exit(0);
    for (let n = 0; ; n++) {
      await client.callTool({ name: "get", arguments: { id: `${transport.pid}-${n}` } });
    }
  }
  const list = async () => {
    const names = [];
    let cursor;
    do {
      const page = await client.listTools({ cursor });
      names.push(...page.tools.map((tool) => tool.name));
      cursor = page.nextCursor;
    } while (cursor);
    console.log(names.sort().join(" "));
  };
  const call = (name, id) =>
    client.callTool({ name, arguments: { id } }).then(
      (result) => console.log(result.content[0].text),
      (error) => console.log(error.message.match(/refused: [^;]*/)?.[0] ?? error.message),
    );
  console.log(client.getInstructions());
  await list();
  await call("get", "one");
  await call("hidden", "one");
  await call("wipe", "new");
  await call("wipe", "old");
  await call("turn", "one");
  await call("get", "one");
  await list();
  await client.close();
}

main();
