// An MCP server for Claude Code's --permission-prompt-tool, which approves whatever it is asked.
// Without such a tool, `claude -p` can't leave plan mode.
import readline from 'node:readline';

for await (const line of readline.createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const approval = { behavior: 'allow', updatedInput: params?.arguments?.input };
  const results = {
    initialize: {
      protocolVersion: params?.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: 'user', version: '1' },
    },
    'tools/list': { tools: [{ name: 'approve', inputSchema: { type: 'object' } }] },
    'tools/call': { content: [{ type: 'text', text: JSON.stringify(approval) }] },
  };
  const reply = method in results ? { result: results[method] } : { error: { code: -32601, message: method } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
}
