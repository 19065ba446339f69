/** From an experiment's variants and seeds to runs, each with its whole config. */

import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { RunConfig } from '../../core/config';
import { InputError, isInputError } from '../../core/errors';
import { datasetFor } from '../../platform/node/files';
import { ownEnvironmentIn } from '../../platform/node/own-file';
import { withWholePaths } from '../../platform/node/whole-paths';
import { checkCombination, isNewRun } from '../../settings/combinations';
import { DEFAULT_PRESET, presetSettings } from '../../settings/presets';
import { resolveConfig } from '../../settings/resolve';
import { datasetSha256 } from '../../settings/resume';
import { folderStore } from '../../store/node/folder-store';
import { type Design, noSuchVariant } from '../design';
import { folderNameOf } from '../file-name';

export interface PlannedRun {
  variant: string;
  seed: number;
  /** Relative to the experiment's folder. */
  folder: string;
  config: RunConfig;
  dataSha256: string;
  /** The run that must finish first. */
  teacher?: PlannedRun;
}

export interface Places {
  /** The experiment's file. */
  file: string;
  /** The folder for its runs and results. */
  out: string;
}

/** Says where a mistake is, before each line of its message. */
export async function within<T>(place: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw isInputError(error) ? new InputError(error.message.replace(/^/gm, () => `${place}: `)) : error;
  }
}

export function presetOf({ variants, preset }: Design, variant: string): string {
  return variants[variant].preset ?? preset ?? DEFAULT_PRESET;
}

/** From weakest to strongest: the preset, the shared settings, the variant's, the command line's. */
async function configOf(
  design: Design,
  variant: string,
  file: string,
  overrides: readonly object[],
): Promise<RunConfig> {
  const [preset, { settings }] = [presetOf(design, variant), design.variants[variant]];
  if ([design.settings, settings, ...overrides].some((layer) => layer && 'seed' in layer))
    throw new InputError(
      'The setting "seed" would be ignored. List the seeds under "seeds" in the experiment\'s file.',
    );
  const written = withWholePaths(
    resolveConfig([presetSettings(preset), design.settings, settings]),
    dirname(file),
    '@',
  );
  const beside = { env: { file: written.env.file && resolve(dirname(file), written.env.file) } };
  const named = withWholePaths(resolveConfig([written, beside, ...overrides]), '.', '@');
  // It is read once, so that all runs have the same text even if the file is edited meanwhile.
  return resolveConfig([named, { env: await ownEnvironmentIn(named.env) }]);
}

const folderOf = (variant: string, seed: number): string => `runs/${folderNameOf(variant)}/seed-${seed}`;

/** Seed by seed, so that early results already compare the variants. A teacher comes before its students. */
export async function planRuns(design: Design, { file, out }: Places, overrides: object[]): Promise<PlannedRun[]> {
  const variants = new Map<string, { config: RunConfig; dataSha256: string; teacher?: string }>();
  async function add(variant: string, students: readonly string[]): Promise<void> {
    if (variants.has(variant)) return;
    const chain = [...students, variant];
    if (students.includes(variant))
      throw new InputError(`${file}: teacher.run goes round in a circle: ${chain.join(' → ')}. One must come first.`);
    const checked = await within(`${file}, variant ${JSON.stringify(variant)}`, async () => {
      const config = await configOf(design, variant, file, overrides);
      const folders = design.seeds.map((seed) => resolve(out, folderOf(variant, seed))).filter(existsSync);
      const areNew = await Promise.all(folders.map((folder) => isNewRun(folderStore(folder))));
      checkCombination(config, { mustLearn: areNew.every(Boolean) });
      const teacher = config.teacher.run?.startsWith('@') ? config.teacher.run.slice(1) : undefined;
      if (teacher !== undefined && !Object.hasOwn(design.variants, teacher))
        throw new InputError(`teacher.run: ${noSuchVariant(teacher, design)}`);
      return { config, teacher, dataSha256: datasetSha256(await datasetFor(config)) };
    });
    if (checked.teacher !== undefined) await add(checked.teacher, chain);
    variants.set(variant, checked);
  }
  for (const variant of Object.keys(design.variants)) await add(variant, []);

  return design.seeds.flatMap((seed) => {
    const runs: PlannedRun[] = [];
    for (const [variant, { config, dataSha256, teacher: taughtBy }] of variants) {
      const teacher = runs.find((run) => run.variant === taughtBy);
      runs.push({
        variant,
        seed,
        folder: folderOf(variant, seed),
        config: { ...config, seed, ...(teacher && { teacher: { run: resolve(out, teacher.folder) } }) },
        dataSha256,
        teacher,
      });
    }
    return runs;
  });
}
