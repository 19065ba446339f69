/**
 * `npm run check:lessons -- [ID…] [--seed N]… [--keep FOLDER]`: trains each lesson's runs, and checks its claims. The
 * seeds are the lesson's own and the next two. Runs in the `--keep` folder are used again, so empty it after a change
 * to the trainer.
 */
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import type { RunEvent } from '../src/core/events';
import type { Curves } from '../src/experiment/curves';
import type { Plan } from '../src/settings/plan';
import { LESSONS } from '../src/ui/lessons/content';
import { type Finding, findingsOf } from '../src/ui/lessons/content/claims';
import { armPlan, LESSON_SEED, type TrainingLesson } from '../src/ui/lessons/content/lesson';

const { values, positionals: wanted } = parseArgs({
  allowPositionals: true,
  options: { seed: { type: 'string', multiple: true }, keep: { type: 'string' } },
});
const ids = LESSONS.map(({ id }) => id);
const unknown = wanted.find((id) => !ids.includes(id));
if (unknown !== undefined) {
  console.error(`There is no lesson "${unknown}". Choose from: ${ids.join(', ')}.`);
  process.exit(2);
}
const seeds = values.seed?.map(Number) ?? [LESSON_SEED, LESSON_SEED + 1, LESSON_SEED + 2];
const folder = values.keep ?? mkdtempSync(join(tmpdir(), 'rehearse-lessons-'));
mkdirSync(folder, { recursive: true });

/** Lessons that have a plan in common share its run. */
function train({ preset, settings }: Plan): Curves {
  const sets = Object.entries(settings).map((entry) => entry.join('='));
  const flags = ['--preset', preset, ...sets.sort().flatMap((each) => ['--set', each])];
  const out = join(folder, createHash('sha256').update(flags.join(' ')).digest('hex').slice(0, 12));
  const printed = `${out}.jsonl`;
  if (!existsSync(printed)) {
    rmSync(out, { recursive: true, force: true });
    const command = ['bin/rehearse.js', 'train', '--json', '--backend', 'simd', '--out', out, ...flags];
    writeFileSync(printed, execFileSync(process.execPath, command));
  }
  const lines = readFileSync(printed, 'utf8').trim().split('\n');
  const events: RunEvent[] = lines.map((line) => JSON.parse(line));
  return {
    steps: events.filter((each) => each.event === 'step'),
    evals: events.filter((each) => each.event === 'eval'),
  };
}

function runsOf(lesson: TrainingLesson, seed: number): Curves[] {
  // Scoring episodes again after an update takes time and changes no weight, and only the token metrics need it.
  const traced = lesson.charts.some(({ name }) => name.startsWith('tokens/'));
  return lesson.arms.map((_, arm) => {
    const { preset, settings } = armPlan(lesson, arm, seed);
    return train({ preset, settings: { ...settings, ...(!traced && { tracedGroups: '0' }) } });
  });
}

function report(heading: string, findings: readonly Finding[]): void {
  console.log(heading);
  for (const { text, holds } of findings) console.log(`  ${holds ? 'holds' : 'FAILS'}: ${text}`);
  if (findings.some(({ holds }) => !holds)) process.exitCode = 1;
}

try {
  for (const lesson of LESSONS.filter(({ id }) => wanted.length === 0 || wanted.includes(id))) {
    if ('findings' in lesson) report(`${lesson.id}, from its record`, lesson.findings);
    else
      for (const seed of seeds) {
        const began = performance.now();
        const findings = findingsOf(lesson, runsOf(lesson, seed));
        report(`${lesson.id}, seed ${seed}, ${Math.round((performance.now() - began) / 1000)} s`, findings);
      }
  }
} finally {
  if (values.keep === undefined) rmSync(folder, { recursive: true, force: true });
}
