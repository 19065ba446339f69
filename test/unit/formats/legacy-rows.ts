/** Files that the first release read otherwise than we do, each with the hash that it stored for them. */
import { lines } from '../data/files';
import { asStructs } from '../data/parquet-writer';

const user = { role: 'user', content: ' Feed the owl.\r\n' };
const answer = { role: 'assistant', content: 'Done.' };
const inputSchema = { type: 'dict', properties: { grams: { type: 'int' } } };
const calling = (args, id = 'a') => ({ id, type: 'function', function: { name: 'feed', arguments: args } });

const CHATS = [
  { system: 'Be kind.', messages: [user, answer], tools: [{ name: 'feed', description: ' Feed. ', inputSchema }] },
  {
    messages: [
      { role: 'Developer', content: [{ type: 'text', text: 'Be' }, { text: 'brief.' }] },
      user,
      { role: 'assistant', thinking: 'Twice.', tool_calls: [calling(' {"grams": 5}'), calling({ grams: 7 }, 'b')] },
      { role: 'tool', tool_call_id: 'b', content: { fed: true } },
      { role: 'function', tool_call_id: 'a', content: [{ type: 'text', text: 'Fed.' }] },
      { role: 'assistant', content: 4, function_call: { name: 'feed' } },
    ],
    tools: JSON.stringify([{ function: { name: 'feed', parameters: { grams: 'integer' } } }]),
  },
];
const STRUCTS = [{ grams: 5, litres: 0.1 }, { pet: 'owl' }].map((args) => ({
  messages: [user, { role: 'assistant', tool_calls: [calling(args)] }],
}));

export const LEGACY_FILES = {
  'chats.jsonl': {
    content: lines(...CHATS),
    sha256: '686ad9608fbe07fe04a6117ee2998c945eddc57a149f7aa44949441d57114ae2',
  },
  'structs.parquet': {
    content: asStructs(STRUCTS, 'FLOAT'),
    sha256: '1b6315302fa38f2d0fcd26d30c764fbbfc1a79e49851e5e1db01e137cf8916ee',
  },
  'refused.json': {
    content: JSON.stringify({ data: [{ messages: [user, { ...answer, train: false }], images: ['owl.png'] }] }),
    sha256: '7c37e92d91a5e4c7fddf2384837040d17a0f938ffd6e94b2f6211437724bfc5d',
  },
};
