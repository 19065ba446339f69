/** A chat gives the same tokens, whichever file it came in. */
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { exampleOf } from '../../../src/chat/example';
import { readDataset } from '../../../src/data';
import { loadData } from '../../../src/data/load';
import { filesOf, formatOf } from '../chat/fixtures';
import { file, lines } from './files';
import { asJson, asStructs } from './parquet-writer';

const FORMATS = [formatOf(filesOf('chatml')), formatOf(filesOf('thinking'), true)];

async function load(content, name: string) {
  const { dataset, converted, error, previews } = await loadData([file(content, name)], { convert: true });
  expect(error).toBeUndefined();
  expect(readDataset(converted)).toEqual(dataset);
  return { chats: dataset.chats, notes: previews[0].notes };
}

async function expectSameTokens(rows: object[], parquets: Uint8Array[]) {
  const tokensIn = async (content, name: string) => {
    const { chats } = await load(content, name);
    expect(chats).toHaveLength(rows.length);
    return FORMATS.flatMap((format) => chats.map((chat) => exampleOf(chat, format).tokens.join()));
  };
  const expected = await tokensIn(lines(...rows), 'a.jsonl');
  expect(await tokensIn(JSON.stringify(rows, null, 2), 'a.json')).toEqual(expected);
  for (const parquet of parquets) expect(await tokensIn(parquet, 'a.parquet')).toEqual(expected);
}

const text = fc.string({ unit: fc.constantFrom(...'ab é水"\\\n{<😀'), maxLength: 6 }).map((inner) => `x${inner}x`);
const plain = { noNullPrototype: true };

function rowsOf(args: fc.Arbitrary<object>, properties: fc.Arbitrary<object>) {
  const name = fc.constantFrom('feed', 'weigh');
  const wrapped = (inner) => fc.record({ type: fc.constant('function'), function: fc.record(inner, plain) }, plain);
  const parameters = properties.map((each) => ({ type: 'object', properties: { ...each, zz: { type: 'boolean' } } }));
  const exchange = fc.tuple(text, text, fc.array(wrapped({ name, arguments: args }), { maxLength: 2 }), fc.boolean());
  const messages = fc
    .array(exchange, { minLength: 1, maxLength: 2 })
    .map((all) =>
      all.flatMap(([asked, said, calls, thinks]) => [
        { role: 'user', content: asked },
        ...(calls.length > 0 ? [{ role: 'assistant', tool_calls: calls }] : []),
        ...calls.map(() => ({ role: 'tool', content: said })),
        { role: 'assistant', content: said, ...(thinks && { reasoning_content: asked }) },
      ]),
    );
  const tools = fc.uniqueArray(wrapped({ name, description: text, parameters }), {
    selector: (tool) => tool.function.name,
  });
  return fc.array(fc.record({ messages, tools }, plain), { minLength: 1, maxLength: 3 });
}

test('any chats give the same tokens from JSON, JSON Lines and Parquet columns of JSON', { tags: 'slow' }, async () => {
  const object = (value) => fc.dictionary(fc.constantFrom('b', 'a', '2', 'é', 'type'), value, { maxKeys: 3, ...plain });
  const value = fc.jsonValue({ maxDepth: 2 });
  const rows = rowsOf(object(value), object(value.map((given) => ({ default: given }))));
  await fc.assert(
    fc.asyncProperty(rows, (all) => expectSameTokens(all, [asJson(all, 'JSON'), asJson(all, 'STRING')])),
    { seed: 1, numRuns: 20 },
  );
});

test('so do chats in Parquet’s structs, whose rows each have some of the keys', { tags: 'slow' }, async () => {
  const some = (fields) => fc.record(fields, { requiredKeys: [], ...plain });
  const args = some({
    count: fc.maxSafeInteger(),
    grams: fc.double({ min: 0.001, max: 1000, noNaN: true }),
    pet: some({ name: text, tame: fc.boolean() }),
    days: fc.array(some({ at: fc.nat(), note: text }), { maxLength: 2 }),
  });
  const properties = some({
    count: some({ type: fc.constant('integer'), minimum: fc.integer() }),
    pet: some({ enum: fc.array(text, { minLength: 1, maxLength: 2 }), description: text }),
  });
  // A struct has one order of keys for all its rows.
  const sorted = (_key, value) =>
    value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  const rows = rowsOf(args, properties).map((all) => JSON.parse(JSON.stringify(all, sorted)));
  await fc.assert(
    fc.asyncProperty(rows, (all) => expectSameTokens(all, [asStructs(all)])),
    { seed: 1, numRuns: 30 },
  );
});

test('a call in Parquet gains no key of another, keeps its numbers, and a note says what a struct cannot hold', async () => {
  const given = [{ count: 3, grams: 0.1 }, { pet: 'owl' }];
  const rows = given.map((args) => ({
    messages: [
      { role: 'user', content: 'Go.' },
      { role: 'assistant', tool_calls: [{ name: 'feed', arguments: args }] },
    ],
  }));
  const { chats, notes } = await load(asStructs(rows, 'FLOAT'), 'a.parquet');
  expect(chats.map(({ messages }) => messages[1].toolCalls[0].arguments)).toStrictEqual(given);
  expect(notes).toEqual([expect.stringContaining('store these columns as JSON text')]);
});
