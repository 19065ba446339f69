/** Which runs are repeats of one experiment, and how experiments differ. */
import { lastStepOf, type RunView } from '../workers/run-view';

/** These change where and how far a run goes, and not what it learns on the way. */
const INCIDENTAL = /^(seed|steps|backend|workers|tracedGroups|keptCheckpoints|engine\.(?!arithmetic).*)$/;

const withHash = (name: string, hash?: string): string => (hash ? `${name} (${hash.slice(0, 8)})` : name);

/** Files go by their content as well as their names. The name of a folder that was picked in the page has its hash. */
function settingsWithData({ settings, config, dataSha256, contents }: RunView): Record<string, string> {
  return {
    ...settings,
    model: config.model.startsWith('local:') ? config.model : withHash(config.model, contents?.model),
    data: config.data.length > 0 ? withHash(config.data.join(', '), dataSha256) : '',
    ...(contents?.environment && { 'env.file': withHash(config.env.file ?? 'Your environment', contents.environment) }),
  };
}

/** A branch has its parent's first step, to the millisecond. */
function shareHistory({ steps: [first] }: RunView, { steps: [second] }: RunView): boolean {
  return first !== undefined && JSON.stringify(first) === JSON.stringify(second);
}

/**
 * Runs that differ only in their seed. A repeated seed or a branch starts another family, since it is no new sample.
 * So does a run that stands at another step, since a family's line ends with its shortest run.
 */
export function familiesOf(runs: readonly RunView[]): RunView[][] {
  const experiment = (run: RunView): string =>
    JSON.stringify(Object.entries(settingsWithData(run)).filter(([path]) => !INCIDENTAL.test(path)));
  const families: RunView[][] = [];
  for (const run of runs) {
    const fits = (other: RunView): boolean =>
      experiment(other) === experiment(run) && other.config.seed !== run.config.seed && !shareHistory(other, run);
    const family = families.find((members) => lastStepOf(members[0]) === lastStepOf(run) && members.every(fits));
    if (family) family.push(run);
    else families.push([run]);
  }
  return families;
}

/** Each setting that is not the same in all runs, with its values in each family. */
export function differences(families: readonly RunView[][]): [path: string, values: string[]][] {
  const all = families.flat().map(settingsWithData);
  const valuesIn = (runs: Record<string, string>[], path: string): string[] => [
    ...new Set(runs.map((run) => run[path] || 'unset')),
  ];
  return [...new Set(all.flatMap(Object.keys))]
    .filter((path) => valuesIn(all, path).length > 1)
    .map((path) => [path, families.map((family) => valuesIn(family.map(settingsWithData), path).join(', '))]);
}
