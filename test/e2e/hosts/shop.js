// An MCP server on stdio. It deletes nothing: each call only adds a line to the file that its argument names.
// It answers with the text of `<that file>.answer`, if there is one.
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const tool = (name, key) => ({
  name,
  description: `A test tool, ${name}`,
  inputSchema: { type: 'object', properties: { [key]: { type: 'string' } }, required: [key] },
});

const METHODS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'my-shop', version: '1.0.0' },
  }),
  'tools/list': () => ({ tools: [tool('delete_item', 'id'), tool('execute_sql', 'sql')] }),
  'tools/call'({ name, arguments: args }) {
    appendFileSync(process.argv[2], `${name} ${JSON.stringify(args)}\n`);
    const answer = `${process.argv[2]}.answer`;
    return { content: [{ type: 'text', text: existsSync(answer) ? readFileSync(answer, 'utf8') : 'done' }] };
  },
};

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  const answer = METHODS[method] ? { result: METHODS[method](params) } : { error: { code: -32601, message: method } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
}
