/** The run file, opened as the page opens it. */
import assert from 'node:assert/strict';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import type { RunEvent } from '../../src/core/events';
import type { RunStore } from '../../src/core/run-store';
import { copyRun } from '../../src/store/copy-run';
import { memoryStore } from '../../src/store/memory-store';
import { folderStore } from '../../src/store/node/folder-store';
import { packRun, unpackRun } from '../../src/store/run-file';
import { checkpointName } from '../../src/store/run-layout';
import { sha256, storedBytes } from '../support/formats';
import { checkpointAt, contentsOf, HEADER } from '../unit/store/samples';
import { editedBytes, edits } from './edits';
import { anyObject, anyText, property, unlessRefused, viaJson } from './property';

export async function openRun(file: Uint8Array, into: RunStore = memoryStore()) {
  const { name, inputs, store } = await unpackRun(file, 'a.zip');
  const header = await store.header();
  await copyRun(store, into);
  await into.setHeader(header);
  assert.deepEqual(await into.steps(), await store.steps());
  return { name, inputs, ...(await contentsOf(into)) };
}

async function fileOf({ name, inputs, events, steps }) {
  const store = memoryStore();
  await store.setHeader(HEADER);
  await store.append(events);
  for (const step of steps) await store.commit(checkpointAt(step), [], steps);
  return new Uint8Array(await (await packRun({ name, inputs, store })).arrayBuffer());
}

/** One real event of each kind, with small checkpoints. */
const real = await (await unpackRun(storedBytes('run.rehearse.zip'), 'run.rehearse.zip')).store.events();
const events = [...new Map(real.slice(0, 8).map((event) => [event.event, event])).values()].map((event) =>
  event.event === 'episodes' ? { ...event, episodes: event.episodes.slice(0, 1) } : event,
);
const inputs = [{ name: 'a.jsonl', bytes: strToU8('{"text":"The mill grinds rye."}') }];
export const PARTS = unzipSync(await fileOf({ name: 'mine', inputs, events, steps: [0, 2] }));
export const zipOf = (parts: typeof PARTS, level: 0 | 1 = 0) => zipSync(parts, { level, mtime: '2020-01-01' });
const ZIPS = [zipOf(PARTS), zipOf(PARTS, 1)];
const WHOLE = await openRun(ZIPS[0]);

/** A changed checkpoint gets a true checksum, as in a file that was made to mislead. */
export function withPart(path: string, bytes: Uint8Array) {
  if (!path.startsWith('checkpoints/')) return zipOf({ ...PARTS, [path]: bytes });
  const record = JSON.parse(strFromU8(PARTS['run.json']));
  const entry = record.checkpoints.find((each) => path.endsWith(checkpointName(each)));
  entry.sha256 = sha256(bytes);
  return zipOf({
    ...PARTS,
    'run.json': strToU8(JSON.stringify(record)),
    [`checkpoints/${checkpointName(entry)}`]: bytes,
  });
}

const anyEvent: fc.Arbitrary<RunEvent> = fc.oneof(
  fc.constantFrom(...events),
  fc.record({
    event: fc.constant('warning' as const),
    step: fc.nat(),
    code: anyText,
    message: anyText,
    more: anyObject,
  }),
);
const wayOut = fc
  .array(fc.constantFrom('../', '..\\', '/', 'C:\\', 'inputs/', 'checkpoints/', '__proto__/'), {
    minLength: 1,
    maxLength: 3,
  })
  .map((parts) => `${parts.join('')}out`);

export default {
  'a run comes back as it was saved': property(
    15,
    fc.record({
      name: anyText,
      inputs: fc.array(fc.record({ name: anyText, bytes: fc.uint8Array() }, { noNullPrototype: true }), {
        maxLength: 3,
      }),
      events: fc.array(anyEvent, { maxLength: 20 }).map(viaJson),
      steps: fc.uniqueArray(fc.nat(1000), { maxLength: 3 }).map((steps) => steps.sort((a, b) => a - b)),
    }),
    async (run) => {
      const { steps, ...rest } = run;
      const checkpoints = steps.map((step) => checkpointAt(step));
      assert.deepEqual(await openRun(await fileOf(run)), { ...rest, header: HEADER, checkpoints });
    },
  ),

  'a damaged zip is refused, or gives the same run': property(
    150,
    fc.tuple(fc.nat(1), edits()),
    async ([zip, changes]) => {
      const run = await unlessRefused(() => openRun(editedBytes(ZIPS[zip], changes)));
      if (run) assert.deepEqual(run, WHOLE);
    },
  ),

  'a damaged part is refused, or gives a run that can be stored': property(
    100,
    fc.tuple(fc.constantFrom(...Object.keys(PARTS)), edits(['"', '{', '[', ',', '"__proto__":', '-'])),
    async ([path, changes]) => {
      const run = await unlessRefused(() => openRun(withPart(path, editedBytes(PARTS[path], changes))));
      if (run) assert.deepEqual(structuredClone(run.events), viaJson(run.events));
    },
  ),

  'no name in it leads out of the folder that it is copied to': property(
    3,
    fc.tuple(wayOut, wayOut),
    async ([path, name]) => {
      const home = mkdtempSync(join(tmpdir(), 'rehearse-fuzz-'));
      try {
        const about = strToU8(JSON.stringify({ name, inputs: [name] }));
        const file = zipOf({ ...PARTS, [path]: strToU8('x'), 'about.json': about });
        await openRun(file, folderStore(join(home, 'a/b/c/run')));
        const written = readdirSync(home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
        const own = Object.keys(PARTS).filter((part) => !/^(about|inputs)/.test(part));
        assert.deepEqual(
          written.map((entry) => join(entry.parentPath, entry.name)).sort(),
          own.map((part) => join(home, 'a/b/c/run', part)).sort(),
        );
      } finally {
        rmSync(home, { recursive: true });
      }
    },
  ),
};
