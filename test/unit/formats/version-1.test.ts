/** Files that version 1 wrote still open. The dump of IndexedDB is opened in test/browser/store.test.ts. */
import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { strToU8, zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { readDataset } from '../../../src/data';
import { openResults } from '../../../src/experiment/open';
import { parseResults } from '../../../src/experiment/results';
import { configOf } from '../../../src/settings/plan';
import { datasetSha256 } from '../../../src/settings/resume';
import { folderStore } from '../../../src/store/node/folder-store';
import { unpackRun } from '../../../src/store/run-file';
import { parseLink } from '../../../src/ui/state/link';
import { FOLDER_RUN, PAGE_RUN, sha256, storedBytes, storedText, V1, weightsHash } from '../../support/formats';
import { programIn } from '../../support/program';
import { scratchFolder } from '../store/folders';
import { contentsOf } from '../store/samples';

const hashesIn = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => statSync(join(folder, path)).isFile())
    .map((path) => `${sha256(readFileSync(join(folder, path)))}  ${path.replaceAll('\\', '/')}`)
    .sort();
const newer = (json: string) => JSON.stringify({ ...JSON.parse(json), version: 2 });

test('the files are as they were written', () => {
  expect(hashesIn(V1)).toEqual(storedText('../v1.sha256').trim().split('\n').sort());
});

describe('the run folder', () => {
  function copy() {
    const home = scratchFolder();
    cpSync(join(V1, 'run'), join(home, 'run'), { recursive: true });
    return { folder: join(home, 'run'), ...programIn(home) };
  }

  test('is resumed from its last step', async () => {
    const { folder, run } = copy();
    const before = await contentsOf(folderStore(folder));
    expect(before.checkpoints.map(({ step }) => step)).toEqual([0, 1, 2]);
    expect(run('train --out run --resume').at(-1)).toMatchObject({ event: 'done', step: 2, ...FOLDER_RUN });

    const events = run('train --out run --resume --steps 4');
    expect(events[0]).toMatchObject({ event: 'start', resumedFrom: 2 });
    expect(events.filter(({ event }) => event === 'step').map(({ step }) => step)).toEqual([3, 4]);
    const after = await contentsOf(folderStore(folder));
    expect(after.events.slice(0, before.events.length)).toEqual(before.events);
    const [from, to] = [before, after].map(({ checkpoints }) => checkpoints[checkpoints.length - 1]);
    expect(to.learner.updates).toBeGreaterThan(from.learner.updates);
    expect(weightsHash(to)).not.toBe(weightsHash(from));
  });

  test('of a newer version is refused, and left as it is', () => {
    const { folder, attempt } = copy();
    writeFileSync(join(folder, 'run.json'), newer(storedText('run/run.json')));
    const before = hashesIn(folder);
    const { status, stderr } = attempt('train --out run --resume --steps 3');
    expect([status, stderr]).toEqual([2, expect.stringMatching(/run\.json was saved by a newer version.*Update/)]);
    expect(hashesIn(folder)).toEqual(before);
  });
});

describe('the run file', () => {
  test('opens, with the data that a resume asks for', async () => {
    const { name, inputs, store } = await unpackRun(storedBytes('run.rehearse.zip'), 'run.rehearse.zip');
    const { header, events, checkpoints } = await contentsOf(store);
    expect([name, ...inputs.map((input) => [input.name, sha256(input.bytes)])]).toEqual(['Boxes', PAGE_RUN.input]);
    expect(header).toMatchObject({ config: PAGE_RUN.config, dataSha256: datasetSha256(readDataset(inputs)) });
    expect(events).toHaveLength(15);
    expect(weightsHash(checkpoints[2])).toBe(PAGE_RUN.weightsSha256);
  });

  test('of a newer version is refused as that, whatever else it lacks', async () => {
    const file = zipSync({ 'run.json': strToU8('{"format":"rehearse-run","version":2}') });
    await expect(unpackRun(file, 'a.zip')).rejects.toThrow(/^a\.zip was saved by a newer version.*Update/);
  });
});

describe('the link', () => {
  const link = storedText('link.txt').trim();

  test('gives the settings of the run that it was made from', () => {
    const { view, plan, hide, problem } = parseLink(link);
    expect({ view, hide, problem }).toEqual({ view: 'train', hide: ['rare', 'lessons'] });
    expect(configOf(plan)).toMatchObject(PAGE_RUN.config);
  });

  test('of a newer version sets nothing, and says so', () => {
    const { plan, problem } = parseLink(link.replace('v=1', 'v=2'));
    expect([plan, problem]).toEqual([undefined, expect.stringContaining('newer version')]);
  });
});

describe('results.json', () => {
  const text = storedText('results.json');

  test('opens, and is summed up', async () => {
    const { runs } = parseResults(text, 'results.json');
    expect(runs.map(({ variant, status, steps, evals }) => [variant, status, steps.length, evals.length])).toEqual([
      ['loop', 'finished', 2, 4],
      ['grpo', 'finished', 2, 4],
    ]);
    expect(await openResults(new File([text], 'results.json'))).toMatchObject({ title: 'Two methods' });
  });

  test('of a newer version is refused', () => {
    expect(() => parseResults(newer(text), 'results.json')).toThrow(/newer Rehearse: it is version 2/);
  });
});
