/** From an experiment's variants and seeds to runs, each with its whole config. */

import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { RunConfig } from '../../core/config';
import { InputError, isInputError } from '../../core/errors';
import { jsonAt } from '../../core/json';
import { refuseOthersOptions } from '../../envs';
import { datasetFor } from '../../platform/node/files';
import { checkCombination, isNewRun } from '../../settings/combinations';
import { settingAt } from '../../settings/resolve';
import { datasetSha256 } from '../../settings/resume';
import { folderStore } from '../../store/node/folder-store';
import { type Design, type Grid, noSuchVariant } from '../design';
import { folderNameOf } from '../file-name';
import type { Combination } from '../grid';
import { type Built, builtOn, builtWithoutPreset, type PresetChoice } from './experiment-settings';

export interface PlannedRun extends Built {
  /** A variant's name, or a combination's. */
  variant: string;
  seed: number;
  /** Relative to the experiment's folder. */
  folder: string;
  dataSha256: string;
  /** The run that must finish first. */
  teacher?: PlannedRun;
  /** It is trained only if its combination wins its grid. */
  onlyIfBest: boolean;
}

export interface Planning extends PresetChoice {
  /** The experiment's file. */
  file: string;
  /** The folder for its runs and results. */
  out: string;
  /** The command line's settings. */
  overrides: readonly object[];
  trust?: boolean;
}

/** Says where a mistake is, before each line of its message. */
export async function within<T>(place: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw isInputError(error) ? new InputError(error.message.replace(/^/gm, () => `${place}: `)) : error;
  }
}

/** What is trained under one name: a variant, or one combination of its grid. */
interface Entry extends Combination {
  variant: string;
  grid?: Grid;
}

function entriesOf({ variants, grids }: Design): Entry[] {
  return Object.keys(variants).flatMap((variant): Entry[] => {
    const grid = grids.find((each) => each.variant === variant);
    return grid?.combinations.map((each) => ({ ...each, variant, grid })) ?? [{ name: variant, values: {}, variant }];
  });
}

const folderOf = (variant: string, seed: number): string => `runs/${folderNameOf(variant)}/seed-${seed}`;

type Checked = Entry & Built & { dataSha256: string; teacher?: string };

function teacherOf(design: Design, { teacher: { run } }: RunConfig): string | undefined {
  if (!run?.startsWith('@')) return undefined;
  const teacher = run.slice(1);
  if (!Object.hasOwn(design.variants, teacher)) throw new InputError(`teacher.run: ${noSuchVariant(teacher, design)}`);
  if (!design.grids.some(({ variant }) => variant === teacher)) return teacher;
  throw new InputError(
    `teacher.run: ${JSON.stringify(teacher)} has a grid, so it is no single run. Set those values in its own settings.`,
  );
}

async function check(design: Design, entry: Entry, planning: Planning): Promise<Checked> {
  const { file, out, overrides, trust } = planning;
  const folders = [...design.seeds, ...(entry.grid?.seeds ?? [])].map((seed) =>
    resolve(out, folderOf(entry.name, seed)),
  );
  const stores = folders.filter(existsSync).map(folderStore);
  const { preset = design.preset, settings } = design.variants[entry.variant];
  const overridden = Object.keys(entry.values).find((path) =>
    overrides.some((flag) => jsonAt(flag, path) !== undefined),
  );
  if (overridden)
    throw new InputError(`A flag sets ${overridden}, so the grid's values would be ignored. Leave one out.`);
  const ofGrid = Object.entries(entry.values).map(([path, value]) => settingAt(path, value));
  const layers = { file, written: [design.settings, settings, ...ofGrid], overrides, trust };
  const built = preset
    ? await builtOn(preset, layers)
    : await builtWithoutPreset(layers, planning, (await stores[0]?.header())?.config);
  const { config } = built;
  checkCombination(config, { mustLearn: (await Promise.all(stores.map(isNewRun))).every(Boolean) });
  refuseOthersOptions(config.env);
  if (entry.grid && config.eval.every === 0)
    throw new InputError('A grid is ranked on dev, which eval.every=0 never evaluates. Raise eval.every.');
  return {
    ...entry,
    ...built,
    teacher: teacherOf(design, config),
    dataSha256: datasetSha256(await datasetFor(config)),
  };
}

/**
 * Seed by seed, with the grids' first, so that early results already compare the variants. A teacher comes before its
 * students. Every combination is planned for every seed, since any may turn out best.
 */
export async function planRuns(design: Design, planning: Planning): Promise<PlannedRun[]> {
  const { file, out } = planning;
  const entries = new Map(entriesOf(design).map((entry) => [entry.name, entry]));
  const checked = new Map<string, Checked>();
  const neededByGrids = new Set<string>();
  async function add(name: string, students: readonly string[]): Promise<void> {
    const chain = [...students, name];
    if (students.includes(name))
      throw new InputError(`${file}: teacher.run goes round in a circle: ${chain.join(' → ')}. One must come first.`);
    const entry = entries.get(name) as Entry;
    const own =
      checked.get(name) ??
      (await within(`${file}, variant ${JSON.stringify(name)}`, () => check(design, entry, planning)));
    if (entries.get(chain[0])?.grid) neededByGrids.add(name);
    if (own.teacher !== undefined) await add(own.teacher, chain);
    checked.set(name, own);
  }
  for (const name of entries.keys()) await add(name, []);

  const gridSeeds = design.grids[0]?.seeds ?? [];
  return [...new Set([...gridSeeds, ...design.seeds])].flatMap((seed) => {
    const onlyRanks = !design.seeds.includes(seed);
    const runs: PlannedRun[] = [];
    for (const { name, grid, preset, config, dataSha256, teacher: taughtBy } of checked.values()) {
      if (onlyRanks && !neededByGrids.has(name)) continue;
      const teacher = runs.find((run) => run.variant === taughtBy);
      runs.push({
        variant: name,
        seed,
        folder: folderOf(name, seed),
        preset,
        config: {
          ...config,
          seed,
          ...(onlyRanks && { eval: { ...config.eval, test: false } }),
          ...(teacher && { teacher: { run: resolve(out, teacher.folder) } }),
        },
        dataSha256,
        teacher,
        onlyIfBest: grid !== undefined && !gridSeeds.includes(seed),
      });
    }
    return runs;
  });
}
