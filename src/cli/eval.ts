import { splitNamed } from '../core/environment';
import { InputError } from '../core/errors';
import { datasetFor } from '../platform/node/files';
import { type Command, interruption, openRun } from './command';
import { costLines } from './cost';
import { COMMON_FLAGS, configFrom, wholeNumber } from './flags';

export const evaluate: Command = {
  usage: 'eval [--run DIR [--step N|best]] [--endpoint] [--split S|all] [--episodes]',
  summary:
    'Evaluate a run’s last checkpoint, the untrained model, or with --endpoint the model at endpoint.url. The split is test unless named.',
  flags: [...COMMON_FLAGS, 'run', 'step', 'split', 'episodes', 'endpoint'],
  async run({ flags, output, platform }) {
    if (flags.step !== undefined && flags.run === undefined) throw new InputError('--step needs a run. Add --run DIR.');
    const local = (['step', 'model'] as const).find((name) => flags[name] !== undefined);
    if (flags.endpoint && local)
      throw new InputError(`--endpoint evaluates endpoint.model, and would ignore --${local}. Leave that out.`);
    const { step: named = 'last', split = 'test' } = flags;
    const step = named === 'best' || named === 'last' ? named : wholeNumber('step', named);
    const wanted = split === 'all' ? split : splitNamed(split);
    const run = flags.run === undefined ? undefined : await openRun(flags.run);
    const config = await configFrom(flags, run?.config);
    const dataset = await datasetFor(config, run?.store);
    const job = { config, dataset, platform, signal: interruption(), emit: output.show };
    if (!flags.endpoint) {
      const { runEvaluation } = await import('../run/jobs');
      return runEvaluation(job, wanted, run && { store: run.store, step });
    }
    const { evaluateEndpoint } = await import('../run/endpoint-eval');
    for await (const event of evaluateEndpoint(job, wanted)) {
      if (event.event === 'cost') output.print(event, costLines(event));
      else output.show(event);
    }
  },
};
