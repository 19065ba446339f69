import { InputError } from '../core/errors';
import { datasetFor } from '../host/node/files';
import { folderStore } from '../host/node/runs';
import { type Command, interruption, splitNamed } from './command';
import { COMMON_FLAGS, configFrom, wholeNumber } from './flags';

export const evaluate: Command = {
  usage: 'eval [--run DIR [--step N|best]] [--split S|all] [--episodes]',
  summary: 'Evaluate a run’s last checkpoint, or without --run the untrained model. The split is test unless named.',
  flags: [...COMMON_FLAGS, 'run', 'step', 'split', 'episodes'],
  async run({ flags, output, platform }) {
    if (flags.step !== undefined && flags.run === undefined) throw new InputError('--step needs a run. Add --run DIR.');
    const { step: named = 'last', split = 'test' } = flags;
    const step = named === 'best' || named === 'last' ? named : wholeNumber('step', named);
    const wanted = split === 'all' ? split : splitNamed(split);
    const store = flags.run === undefined ? undefined : folderStore(flags.run);
    const header = await store?.header();
    if (store && !header)
      throw new InputError(`${flags.run} holds no run. Name a folder that \`rehearse train --out\` wrote.`);
    const config = await configFrom(flags, header?.config);
    const dataset = await datasetFor(config);
    const { runEvaluation } = await import('../host/jobs');
    await runEvaluation(
      { config, dataset, platform, signal: interruption(), emit: output.show },
      wanted,
      store && { store, step },
    );
  },
};
