import { type Finding, runCheckup, runShortCheckup } from '../check/checkup';
import { InputError } from '../core/errors';
import { descriptorOf } from '../envs/list';
import { datasetFor } from '../platform/node/files';
import { type Command, interruption } from './command';
import { COMMON_FLAGS, configFrom } from './flags';

export const check: Command = {
  usage: 'check [--trial]',
  summary: 'Check an environment before training. --trial also tries the model: its memory, signal and speed.',
  flags: [...COMMON_FLAGS, 'trial'],
  async run({ flags, output, platform }) {
    const config = await configFrom(flags, undefined, { forTraining: true });
    const dataset = await datasetFor(config);
    const failed = new Set<string>();
    const report = (finding: Finding): void => {
      const { status, name, text } = finding;
      if (status === 'fail') failed.add(name);
      output.print({ event: 'finding', ...finding }, `${status}  ${name.padEnd(12)} ${text}`);
    };
    const thorough = descriptorOf(config.env).origin !== undefined || flags.trial;
    const { prompt, hasTools, ...result } = await (thorough ? runCheckup : runShortCheckup)(
      { config, dataset, platform },
      report,
    );
    if (prompt !== undefined)
      output.print({ event: 'sample', prompt }, `\nThe model reads one task as:\n\n${prompt}\n`);
    if (flags.trial && !failed.has('model')) {
      const { runTrial } = await import('../check/trial'); // tfjs takes a while to load
      await runTrial({ config, dataset, platform, signal: interruption(), emit: output.show }, report, { hasTools });
    }
    const solved =
      result.solved > 0 || !thorough || failed.has('solutions')
        ? `the reference solution passes ${result.solved} and `
        : '';
    const text = `Of ${result.tasks} tasks, ${solved}doing nothing passes ${result.idleSolved}.`;
    output.print({ event: 'check', ...result }, text);
    if (failed.size > 0) throw new InputError(`The check failed: ${[...failed].join(', ')}.`);
  },
};
