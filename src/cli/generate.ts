import { InputError } from '../core/errors';
import { readDataFiles } from '../platform/node/files';
import type { Reason } from '../questions/sieve';
import { type Command, INTERRUPTED, interruption } from './command';
import { COMMON_FLAGS, configFrom, wholeNumber } from './flags';
import { createNewFile } from './new-file';

const USUAL_COUNT = '100';

export const generate: Command = {
  usage: 'generate --data FILE… --out FILE [--count N]',
  summary: 'Have the endpoint, or else --model, write training questions from your passages, and keep the sound ones.',
  flags: [...COMMON_FLAGS, 'out', 'count'],
  takesFiles: true,
  async run({ flags, files, output, platform }) {
    const { out } = flags;
    if (!out) throw new InputError('Name the file to write with --out FILE.');
    const count = wholeNumber('count', flags.count ?? USUAL_COUNT);
    if (count === 0) throw new InputError('--count must be at least 1.');
    const config = await configFrom({ preset: 'search-qa', ...flags });
    if (config.endpoint.url !== undefined && flags.model !== undefined)
      throw new InputError('--model would be ignored, since endpoint.url is set. Name the model with endpoint.model.');
    if (config.endpoint.url === undefined && config.endpoint.model !== undefined)
      throw new InputError('endpoint.model would be ignored. Set endpoint.url too.');
    const paths = [...config.data, ...files];
    if (paths.length === 0) throw new InputError('No data was given. Name a file of passages with --data FILE.');
    const dataset = await readDataFiles(paths, config.columns);
    const { generateQuestions } = await import('../questions/generate');
    const { REASONS } = await import('../questions/sieve');

    const reasons = Object.keys(REASONS) as Reason[];
    const dropped = Object.fromEntries(reasons.map((reason) => [reason, 0])) as Record<Reason, number>;
    let [tried, kept] = [0, 0];
    let firstFailure: string | undefined;
    const signal = interruption();
    const file = await createNewFile(out);
    try {
      for await (const attempt of generateQuestions({ config, dataset, platform, signal, emit: output.show }, count)) {
        if ('kept' in attempt) {
          await file.append(JSON.stringify(attempt.kept));
          kept++;
        } else {
          dropped[attempt.dropped]++;
          firstFailure ??= attempt.cause;
        }
        tried++;
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      await file.close();
      const lines = [
        `Kept ${kept} of ${tried} tries (wanted: ${count})${kept > 0 ? `, in ${out}` : ''}.`,
        ...reasons
          .filter((reason) => dropped[reason] > 0)
          .map((reason) => `  ${dropped[reason]} dropped: ${REASONS[reason]}`),
        ...(firstFailure ? [`The first failure: ${firstFailure}`] : []),
      ];
      if (tried > 0) output.print({ event: 'generate', tried, kept, dropped, firstFailure }, lines.join('\n'));
    }
    // The usual word on an interruption is about resuming a run.
    if (signal.aborted) process.exit(INTERRUPTED);
    if (kept === 0) throw new InputError(`No question was kept, so ${out} was not written. Try a larger model.`);
  },
};
