/** Conversations in Hugging Face's shape, each with the tokens that training appends for it. */
import { createChatFormat } from '../../src/chat';
import { appended, assistant, calling, filesOf, play, type Script, toolReply, user } from '../unit/chat/fixtures';

const string = { type: 'string' };
const tools = [
  {
    name: 'search',
    description: ' Finds\n  a   passage. ',
    parameters: { type: 'object', properties: { query: string } },
  },
  { name: 'stop', description: '', parameters: { type: 'object', properties: {} } },
  {
    name: 'move',
    description: 'Moves piñas.',
    parameters: {
      type: 'object',
      properties: {
        items: { type: 'array', items: { type: 'object', properties: { é: { type: ['integer', 'null'] } } } },
        how: { enum: ['fast', 2, null] },
        to: { anyOf: [string, { type: 'array' }] },
        extra: {},
        box: { $ref: '#/$defs/Box' },
        count: { type: ['integer', 'null'], minimum: 1 },
        kind: { oneOf: [{ const: 'a' }, { type: 'object', additionalProperties: string }] },
      },
      required: ['items', 'to'],
      additionalProperties: false,
      $defs: { Box: { properties: { in: { type: 'array', items: { $ref: '#/$defs/Box' }, maxItems: 2 } } } },
    },
  },
  { name: 'pick', description: 'Picks.', parameters: { properties: { side: { ...string, enum: ['left', 'right'] } } } },
];
const move = { items: [{ é: 3 }], to: 'the "café" </move>', extra: { near: 0.5, safe: true, by: null } };
const both = assistant('Two things.', {
  toolCalls: [
    { name: 'stop', arguments: {} },
    { name: 'search', arguments: { query: 'x' } },
  ],
});
const turns = [
  {
    action: { ...calling('search', { query: 'who wrote "Dune"' }), reasoning: 'Look it up.' },
    reply: [toolReply('Herbert, 7301946285')],
  },
  { action: calling('move', move), reply: [toolReply('')] },
  { action: assistant('Done.', { reasoning: 'It worked.' }), reply: [user('Sure?'), user('Really?')] },
];
const SCRIPTS: Script[] = [
  { messages: [user('hello')], turns: [] },
  { messages: [user('hello')], turns: [{ action: assistant('hi there'), reply: [user('Who?')] }] },
  { messages: [user('Who?')], tools, turns },
  { messages: [{ role: 'system', content: 'Be brief.' }, user('Who?')], tools, turns },
];
const TWO_CALLS: Script = {
  messages: [user('Go')],
  tools,
  turns: [{ action: both, reply: [toolReply('a'), toolReply('b')] }],
};

const inTheirShape = ({ role, content, reasoning, toolCalls }) => ({
  role,
  content,
  ...(reasoning && { reasoning_content: reasoning }),
  ...(toolCalls && { tool_calls: toolCalls.map((call) => ({ type: 'function', function: call })) }),
});

export function chatsFor(files, options, scripts = [...SCRIPTS, TWO_CALLS]) {
  const format = createChatFormat(files, options);
  return scripts.map((script) => {
    const tokens = appended(play(format, script));
    return {
      messages: [...script.messages, ...script.turns.flatMap(({ action, reply }) => [action, ...reply])].map((each) =>
        inTheirShape(each as never),
      ),
      tools: script.tools?.map((tool) => ({ type: 'function', function: tool })) ?? null,
      tokens,
      text: format.decode(Int32Array.from(tokens)),
    };
  });
}

function templateCase(model: string, format: 'auto' | 'plain' = 'auto', thinking = false) {
  const [files, options] = [filesOf(model), { format, thinking }];
  // Llama's template takes one call a turn.
  const chats = chatsFor(files, options, model === 'bare' ? SCRIPTS : undefined);
  return { name: `${model}, ${format}${thinking ? ', thinking' : ''}`, files, options, chats };
}

export const TEMPLATE_CASES = [
  ...['chatml', 'tagged', 'bare', 'thinking', 'roles'].map((model) => templateCase(model)),
  templateCase('thinking', 'auto', true),
  templateCase('chatml', 'plain'),
];
