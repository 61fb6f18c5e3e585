// @ts-check
// Has `skeptic mcp` ratify done.yaml, with the SDK's defaults, and prints each answer on a line.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

/** @typedef {{run: string, status?: string}} Answer */

const [command, cwd] = process.argv.slice(-2);
const env = /** @type {Record<string, string>} */ (process.env);
const client = new Client({ name: "agent", version: "1" });
await client.connect(new StdioClientTransport({ command, args: ["mcp"], cwd, env }));
await client.listTools(); // from now on, the client holds each answer to its schema

/** @type {(name: string, args: Record<string, unknown>) => Promise<Answer>} */
const call = async (name, args) => {
  const result = await client.callTool({ name, arguments: args });
  if (result.isError) throw new Error(JSON.stringify(result.content));
  console.log(JSON.stringify(result.structuredContent));
  return /** @type {Answer} */ (result.structuredContent);
};

let answer = await call("ratify", { contract_path: "done.yaml", worktree: true });
while (answer.status === "running") answer = await call("get_run", { run: answer.run });
await client.close();
