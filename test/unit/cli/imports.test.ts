/** An environment with imports, in the built program. `npm test` builds it first. */
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith, SAYING } from '../../support/project';

const SMALL = {
  model: 'bundled:search-v1',
  backend: 'simd',
  workers: 1,
  engine: { threads: 1 },
  tasksPerStep: 2,
  groupSize: 2,
  rollout: { maxTurnTokens: 8, maxTokens: 128 },
  warmStart: { demonstrations: 2 },
};

function homeWith(project) {
  const files = Object.entries(project).map(([path, content]) => [`job/${path}`, content]);
  const home = folderWith({ ...Object.fromEntries(files), 'small.json': SMALL });
  const rehearse = (line) =>
    spawnSync(process.execPath, [resolve('bin/rehearse.js'), ...line.split(' '), '--json'], {
      cwd: home,
      encoding: 'utf8',
    });
  const sourceOf = (run) => JSON.parse(readFileSync(join(home, run, 'run.json'), 'utf8')).header.config.env.source;
  return { home, rehearse, sourceOf };
}

test('a missing import is refused before the model is looked for', () => {
  const { home, rehearse } = homeWith({ 'environment.ts': SAYING['environment.ts'] });
  expect(rehearse('train --env job/environment.ts --model ./no-such-model --out run')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('environment.ts:2: "./lib/words" cannot be imported. There is no file lib/words.'),
  });
  expect(existsSync(join(home, 'run'))).toBe(false);
});

test('a run keeps its bundle, and refuses a changed import', { tags: 'slow' }, () => {
  const { home, rehearse, sourceOf } = homeWith(SAYING);
  const works = (line) => expect(rehearse(line), line).toMatchObject({ status: 0 });
  works('train --env job/environment.ts --config small.json --out run --steps 1');
  expect(readFileSync(join(home, 'run/run.json'), 'utf8')).not.toContain(home);
  writeFileSync(join(home, 'job/lib/words.ts'), SAYING['lib/words.ts'].replace('say', 'tell'));
  expect(rehearse('train --env job/environment.ts --out run --steps 2 --resume').stderr).toContain(
    'job/environment.ts, or a file that it imports, has changed',
  );

  rmSync(join(home, 'job'), { recursive: true });
  works('train --out run --steps 2 --resume');
  works('eval --run run');
  works('export --run run --format trl --out trl');
  expect(readFileSync(join(home, 'trl/tasks.jsonl'), 'utf8')).toContain('SAY ');
  works('check --config trl/environment.json');
  works('import --adapter trl/adapter --backend simd --out back');
  expect(sourceOf('back')).toBe(sourceOf('run'));
});
