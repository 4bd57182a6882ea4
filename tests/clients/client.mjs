// Talks to genxevo with the official TypeScript client: client.mjs VERSION|newest BINARY WORKSPACE.

import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [version, command, workspace] = process.argv.slice(2);
const options =
  version === "newest" ? { versionNegotiation: { mode: "auto" } } : { supportedProtocolVersions: [version] };
const client = new Client({ name: "genxevo-tests", version: "1" }, options);
await client.connect(new StdioClientTransport({ command, args: ["--workspace", workspace], env: process.env }));

const { tools } = await client.listTools();
const { prompts } = await client.listPrompts();
const results = [];
for (const path of ["a.py", ".env"]) {
  results.push(await client.callTool({ name: "genxevo_read_project_file", arguments: { path } }));
}
console.log(
  JSON.stringify({
    protocol: client.getNegotiatedProtocolVersion(),
    tools: tools.length,
    prompts: prompts.length,
    statuses: results.map((result) => result.structuredContent.status),
    errors: results.map((result) => result.isError),
  }),
);
await client.close();
