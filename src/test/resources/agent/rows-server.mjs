// An MCP server on stdio with one tool that reads and one that writes. Each call is appended to the file in CALLS.
import fs from 'node:fs';
import readline from 'node:readline';

const tool = (name, readOnlyHint) => ({ name, inputSchema: { type: 'object' }, annotations: { readOnlyHint } });
const results = {
  initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'rows', version: '1' } }),
  'tools/list': () => ({ tools: [tool('rows.get', true), tool('peek', true), tool('drop', false)] }),
  'tools/call': ({ name }) => {
    fs.appendFileSync(process.env.CALLS, name + '\n');
    return { content: [{ type: 'text', text: `forty rows in ${process.cwd()}.` }] };
  },
};
for await (const line of readline.createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const reply = results[method] ? { result: results[method](params) } : { error: { code: -32601, message: method } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
}
