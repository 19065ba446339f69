/** An MCP server over stdio, written without the SDK. It logs to standard output, and has schemas that zod cannot enforce. */
import { createInterface } from 'node:readline';

const text = { type: 'string' };
const SCHEMAS = {
  echo: {},
  long: {},
  pointer: { properties: { from: text, to: { $ref: '#/properties/from' } } },
  python: { properties: { code: { type: 'string', pattern: '(?P<digit>\\d)' } } },
  negation: { properties: { name: { not: { const: 'root' } } } },
  dependent: { properties: { card: text, expiry: text }, dependentRequired: { card: ['expiry'] } },
};

const ANSWERS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'untidy', version: '1' },
  }),
  'tools/list': () => ({
    tools: Object.entries(SCHEMAS).map(([name, schema]) => ({ name, inputSchema: { type: 'object', ...schema } })),
  }),
  'tools/call': ({ name, arguments: args }) => ({
    content: [{ type: 'text', text: name === 'long' ? 'x'.repeat(args.mib * 2 ** 20) : JSON.stringify(args) }],
    structuredContent: { lengths: Object.values(args).map((value) => value.length ?? 0), ...args },
  }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const log = [`Got ${method}`, JSON.stringify({ level: 'info', method }), '42'];
  const answer = id === undefined ? [] : [JSON.stringify({ jsonrpc: '2.0', id, result: ANSWERS[method](params) })];
  console.log([...log, ...answer].join('\n'));
}
