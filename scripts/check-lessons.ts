/** `npm run check:lessons [-- ID…]`: trains each lesson's runs on its seed and on the next two, and checks its claims. */
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { RunEvent } from '../src/core/events';
import type { Curves } from '../src/experiment/curves';
import type { Plan } from '../src/settings/plan';
import { LESSONS } from '../src/ui/lessons/content';
import { armPlan, findingsOf, LESSON_SEED } from '../src/ui/lessons/content/lesson';

function train({ preset, settings }: Plan): Curves {
  const out = mkdtempSync(join(tmpdir(), 'rehearse-lesson-'));
  const sets = Object.entries(settings).flatMap(([path, value]) => ['--set', `${path}=${value}`]);
  try {
    const command = [
      'bin/rehearse.js',
      'train',
      '--json',
      '--backend',
      'simd',
      '--preset',
      preset,
      '--out',
      out,
      ...sets,
    ];
    const lines = execFileSync(process.execPath, command, { encoding: 'utf8' }).trim().split('\n');
    const events: RunEvent[] = lines.map((line) => JSON.parse(line));
    return {
      steps: events.filter((each) => each.event === 'step'),
      evals: events.filter((each) => each.event === 'eval'),
    };
  } finally {
    rmSync(out, { recursive: true, force: true });
  }
}

const [wanted, ids] = [process.argv.slice(2), LESSONS.map(({ id }) => id)];
const unknown = wanted.find((id) => !ids.includes(id));
if (unknown !== undefined) {
  console.error(`There is no lesson "${unknown}". Choose from: ${ids.join(', ')}.`);
  process.exit(2);
}
for (const lesson of LESSONS.filter(({ id }) => wanted.length === 0 || wanted.includes(id))) {
  for (const seed of [LESSON_SEED, LESSON_SEED + 1, LESSON_SEED + 2]) {
    const began = performance.now();
    const findings = findingsOf(
      lesson,
      lesson.arms.map((_, arm) => train(armPlan(lesson, arm, seed))),
    );
    console.log(`${lesson.id}, seed ${seed}, ${Math.round((performance.now() - began) / 1000)} s`);
    for (const { text, holds } of findings) console.log(`  ${holds ? 'holds' : 'FAILS'}: ${text}`);
    if (findings.some(({ holds }) => !holds)) process.exitCode = 1;
  }
}
