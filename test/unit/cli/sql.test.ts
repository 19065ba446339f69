/** The database job in the built program. `npm test` builds it first. */
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { programIn } from '../../support/program';
import { SHOP } from '../../support/sql';
import { writeTinyModel } from '../../support/tiny-folder';

const home = mkdtempSync(join(tmpdir(), 'rehearse-sql-'));
afterAll(() => rmSync(home, { recursive: true }));
writeTinyModel(join(home, 'tiny'), { max_position_embeddings: 4096 });
mkdirSync(join(home, 'shop'));
for (const name of ['shop.sqlite', 'questions.jsonl'])
  copyFileSync(`test/fixtures/sql/${name}`, join(home, 'shop', name));
const small = {
  backend: 'simd',
  workers: 1,
  engine: { threads: 1 },
  tasksPerStep: 2,
  groupSize: 2,
  rollout: { maxTurnTokens: 8 },
};
writeFileSync(join(home, 'small.json'), JSON.stringify(small));

const { run, attempt } = programIn(home);
const JOB = '--preset sql --model tiny --config small.json --data shop';
const named = (events, name) => events.find(({ event }) => event === name);

test('data and check count the usable questions, and show the others and the prompt', () => {
  const [data] = run('data shop/shop.sqlite shop/questions.jsonl');
  expect(data).toMatchObject({ databases: 1, sqlQuestions: 10, tasks: { train: 4, dev: 2, test: 2 } });
  expect(data.notes[0].details).toHaveLength(2);
  const events = run(`check ${JOB}`);
  expect(events.at(-1)).toEqual({ event: 'check', tasks: 8, solved: 8, idleSolved: 0 });
  expect(named(events, 'finding').text).toContain('"Who lives in Oslo?"');
  expect(named(events, 'sample').prompt).toContain('CREATE TABLE customer');
});

test.for(['check', 'train --out large'])('%s refuses a schema that is too large, and names the setting', (command) => {
  const { status, stdout, stderr } = attempt(`${command} ${JOB} --set rollout.maxTokens=300`);
  expect(status).toBe(2);
  expect(stdout + stderr).toMatch(/the schema is too large for the context.*env\.tables=customer,product/);
});

test('a run trains, goes out and in as an adapter, and knows its database by content', () => {
  const events = run(`train ${JOB} --steps 1 --out run`);
  expect(named(events, 'warning')).toMatchObject({ code: 'unused-data', message: expect.stringContaining('2 of 10') });
  expect(named(events, 'step').metrics).toMatchObject({ episodes: 4, faults: 0, returns_rows: 0 });
  expect(new Uint8Array(readFileSync(join(home, 'shop/shop.sqlite')))).toEqual(SHOP.bytes);

  run('export --run run --format peft --out adapter');
  expect(named(run('import --adapter adapter --data shop --out back'), 'import').environment).toBe('sql');
  expect(named(run('eval --run back'), 'eval')).toMatchObject({ split: 'test', tasks: 2 });

  writeFileSync(join(home, 'shop/shop.sqlite-wal'), Uint8Array.of(0x37, 0x7f, 0x06, 0x82));
  expect(attempt('data shop/shop.sqlite').stderr).toContain('changes that are not in its main file');
  rmSync(join(home, 'shop/shop.sqlite-wal'));
  writeFileSync(
    join(home, 'shop/shop.sqlite'),
    Buffer.from(SHOP.bytes).toString('latin1').replace('Gent', 'Bray'),
    'latin1',
  );
  expect(attempt('train --out run --resume --steps 2').stderr).toContain(
    'The data is not what this run was started on',
  );
});
