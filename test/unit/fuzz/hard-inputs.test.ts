/** Inputs that a parser could crash on, misread, or never finish. The long ones would take minutes in quadratic time. */
import { strFromU8, strToU8 } from 'fflate';
import { describe, expect, test } from 'vitest';
import { codeIn } from '../../../src/sandbox/fences';
import { encodeCheckpoint } from '../../../src/store/checkpoint-bytes';
import { parseLink } from '../../../src/ui/state/link';
import { nested } from '../../fuzz/property';
import { openRun, PARTS, withPart, zipOf } from '../../fuzz/run-file';
import { readAll, withHeader } from '../../fuzz/safetensors';
import { filesOf, formatOf, TOOLS } from '../chat/fixtures';
import { checkpointAt, refusal } from '../store/samples';

test.each(['5', '[]', 'true'])('%s is no safetensors header', async (header) => {
  expect(await refusal(readAll(withHeader(strToU8(header))))).toMatch(/^InputError.*header that cannot be read/);
});

describe('a run file', () => {
  const CHECKPOINT = Object.keys(PARTS).find((path) => path.includes('step-2'));
  const replaced = (bytes: Uint8Array, from: string | RegExp, to: string) =>
    new Uint8Array(Buffer.from(Buffer.from(bytes).toString('latin1').replace(from, to), 'latin1'));
  const edited = (path: string, from: string | RegExp, to: string) => withPart(path, replaced(PARTS[path], from, to));
  const deep = nested(20_000);

  function overlapping() {
    const zip = Buffer.from(zipOf(PARTS));
    zip.writeUInt32LE(zip.length - 100, zip.indexOf('PK\x01\x02') + 20);
    return zip;
  }

  test('whose part claims a gigabyte is refused without taking one', async () => {
    const zip = Buffer.from(zipOf(PARTS, 1));
    zip.writeUInt32LE(2 ** 30, zip.indexOf('PK\x01\x02') + 24);
    const before = process.memoryUsage().arrayBuffers;
    await expect(openRun(zip)).rejects.toThrow(/not a whole zip file \(a part is smaller than it says/);
    expect(process.memoryUsage().arrayBuffers - before).toBeLessThan(2 ** 26);
  });

  test.each([
    ['a changed letter in its data', () => replaced(zipOf(PARTS), 'rye.', 'rue.'), /inputs\/0 fails its checksum/],
    ['a changed setting', () => replaced(zipOf(PARTS), '"seed": 1', '"seed": 2'), /run\.json fails its checksum/],
    ['data with no names', () => replaced(zipOf(PARTS), /about\.json/g, 'abort.json'), /about\.json cannot be read/],
    ['files that share their bytes', overlapping, /overlap/],
    ['an empty checkpoint', () => withPart(CHECKPOINT, new Uint8Array()), /step 2 in a\.zip.*not a safetensors/],
    ['a checkpoint cut in its header', () => withPart(CHECKPOINT, PARTS[CHECKPOINT].subarray(0, 230)), /not a safet/],
    ['a checkpoint cut in its numbers', () => withPart(CHECKPOINT, PARTS[CHECKPOINT].subarray(0, -4)), /cut off/],
    ['moments of another length', () => edited(CHECKPOINT, '[40,60]', '[ 4,60]'), /secondMoments .* wrong size/],
    ['a step that is no number', () => edited(CHECKPOINT, '"step":"2"', '"step":"x"'), /at __metadata__\.step/],
    ['the checkpoint of another step', () => withPart(CHECKPOINT, encodeCheckpoint(checkpointAt(3))), /another step/],
    ['a step listed twice', () => edited('run.json', '"step": 2', '"step": 0'), /steps must rise/],
    ['a deep header', () => edited('run.json', '"dataSha256"', `"x":${deep},"dataSha256"`), /more than 200 deep/],
    ['a deep event', () => edited('events.jsonl', '{', `{"x":${deep},`), /line 1 .* more than 200 deep/],
    ['calls that are no list', () => edited('events.jsonl', '"role"', '"toolCalls":1,"role"'), /toolCalls/],
  ])('with %s is refused', async (_, file, message) => {
    expect(await refusal(openRun(file()))).toMatch(new RegExp(`^InputError.*${message.source}`));
  });

  test('keeps the name of a data file as text', async () => {
    const about = strFromU8(PARTS['about.json']).replace('a.jsonl', '../../a.jsonl');
    expect((await openRun(withPart('about.json', strToU8(about)))).inputs[0].name).toBe('../../a.jsonl');
  });
});

test.each([
  ['a deep value', `minibatches=${nested(20_000)}`, /nested more than 100 deep/],
  ['too much text', `env.system=${'a'.repeat(100_000)}`, /more than 100,000 characters/],
  ['a version that is none', 'v=one', /version that cannot be read/],
  ['a long job', `job=${'a'.repeat(5000)}`, /the job "a{40}", which/],
])('a link with %s sets nothing', (_, query, message) => {
  const { plan, problem } = parseLink(`#/train?${query}`);
  expect([plan, problem]).toEqual([undefined, expect.stringMatching(message)]);
});

test.each([
  ['chatml', (json: string) => `<book>${json}</book>`],
  ['tagged', (json: string) => `<tool_call>{"name": "book", "arguments": ${json}}</tool_call>`],
  ['bare', (json: string) => `{"name": "book", "parameters": ${json}}`],
])('a call in %s is malformed if it is nested too deep', (model, call) => {
  const format = formatOf(filesOf(model));
  const [shallow, deep] = [98, 20_000].map((depth) => format.parseText(call(`{"a":${nested(depth)}}`), TOOLS));
  expect([shallow.toolCalls.length, deep.toolCalls, deep.malformed]).toEqual([1, undefined, expect.any(String)]);
});

describe('code is found', () => {
  const ticks = '`'.repeat(500_000);

  test.each(['\u2028', '\r'])('beside many line ends of the kind %j', (end) => {
    expect(codeIn(`a(1)${end.repeat(1_000_000)}\n\`\`\`\n`)).toBe('a(1)');
  });

  test('in a very long fence', () => {
    expect(codeIn(`${ticks}\na(1)\n${ticks}\nDone`)).toBe('a(1)');
  });

  test('with the backtick that it ends in', () => {
    expect(codeIn('```js\na`1````\nDone')).toBe('a`1`');
  });
});
