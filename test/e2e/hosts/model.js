// A model on loopback that makes the calls it was told to, in the wire format of whichever host asks.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const newId = (prefix) => `${prefix}_${randomUUID().replaceAll('-', '')}`;

function anthropic({ calls, words }) {
  const blocks = calls.map(({ name, args }) => [
    { type: 'tool_use', id: newId('toolu'), name, input: {} },
    { type: 'input_json_delta', partial_json: JSON.stringify(args) },
  ]);
  if (words)
    blocks.push([
      { type: 'text', text: '' },
      { type: 'text_delta', text: words },
    ]);
  const usage = { input_tokens: 1, output_tokens: 1 };
  return [
    { type: 'message_start', message: { id: newId('msg'), role: 'assistant', model: 'mock', content: [], usage } },
    ...blocks.flatMap(([content_block, delta], index) => [
      { type: 'content_block_start', index, content_block },
      { type: 'content_block_delta', index, delta },
      { type: 'content_block_stop', index },
    ]),
    { type: 'message_delta', delta: { stop_reason: words ? 'end_turn' : 'tool_use' }, usage },
    { type: 'message_stop' },
  ];
}

function responses({ calls, words }) {
  const items = calls.map(({ name, namespace, args }) => {
    const call = { call_id: newId('call'), name, namespace };
    if (typeof args === 'string') return { type: 'custom_tool_call', ...call, input: args };
    return { type: 'function_call', ...call, arguments: JSON.stringify(args) };
  });
  const content = [{ type: 'output_text', text: words }];
  if (words) items.push({ type: 'message', role: 'assistant', id: newId('msg'), content });
  const response = { id: newId('resp') };
  return [
    { type: 'response.created', response },
    ...items.map((item) => ({ type: 'response.output_item.done', item })),
    { type: 'response.completed', response },
  ];
}

function chat({ calls, words }) {
  const toolCalls = calls.map(({ name, args }, index) => {
    return { index, id: newId('call'), type: 'function', function: { name, arguments: JSON.stringify(args) } };
  });
  const delta = words ? { content: words } : { tool_calls: toolCalls };
  return [
    { choices: [{ index: 0, delta: { role: 'assistant', ...delta } }] },
    { choices: [{ index: 0, delta: {}, finish_reason: words ? 'stop' : 'tool_calls' }] },
  ];
}

function gemini({ calls, words }) {
  const parts = words ? [{ text: words }] : calls.map((functionCall) => ({ functionCall }));
  return [{ candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }] }];
}

const STREAMS = [
  [/\/v1\/messages(\?|$)/, anthropic],
  [/\/v1\/responses$/, responses],
  [/\/chat\/completions$/, chat],
  [/:streamGenerateContent/, gemini],
];

export class Model {
  plans = new Map();

  async start() {
    this.server = createServer(async (request, response) => this.answer(request.url, await text(request), response));
    // It is also the hosts' proxy, and lets nothing out.
    this.server.on('connect', (_, socket) => socket.on('error', () => {}).end('HTTP/1.1 403 Forbidden\r\n\r\n'));
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${this.server.address().port}`;
  }

  stop() {
    this.server.closeAllConnections();
    this.server.close();
  }

  /** Each step is a call, or several at once. `heard[n]` is the request that followed step n - 1. */
  plan(...steps) {
    const number = 100 + this.plans.size;
    const plan = { prompt: `errand${number}`, ending: `Finished${number}`, steps, heard: [] };
    this.plans.set(plan.prompt, plan);
    return plan;
  }

  /** A request without tools, or for an answer in a schema, only asks for a title or a summary. */
  nextMove(body) {
    const isTurn = /"tools":\s*\[\s*\{/.test(body) && !body.includes('"type":"json_schema"');
    const named = isTurn ? (body.match(/errand\d+/g) ?? []) : [];
    // The first, since a parent's request also names its subagent's errand.
    const plan = named.map((name) => this.plans.get(name)).find(({ steps, heard }) => heard.length <= steps.length);
    if (!plan) return { calls: [], words: 'Nothing more.' };
    const step = plan.steps[plan.heard.push(body) - 1];
    return step ? { calls: [step].flat() } : { calls: [], words: plan.ending };
  }

  answer(url, body, response) {
    const [, format] = STREAMS.find(([route]) => route.test(url)) ?? [];
    if (!format) {
      response.writeHead(url.includes(':generateContent') ? 200 : 404, { 'content-type': 'application/json' });
      response.end(JSON.stringify(gemini({ words: '{}' })[0]));
      return;
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of format(this.nextMove(body))) {
      response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end(format === chat ? 'data: [DONE]\n\n' : '');
  }
}
