import type { Dataset } from '../core/dataset';
import { splitNamed } from '../core/environment';
import { InputError } from '../core/errors';
import { describeChats } from '../export/chat-counts';
import { PRECISIONS } from '../export/gguf/precision';
import { datasetFor } from '../platform/node/files';
import { type Command, interruption, openRun } from './command';
import { configFrom, stepChoice } from './flags';
import { fillNewFolder } from './new-folder';
import { warn } from './output';

const FORMATS = ['peft', 'merged', 'gguf', 'chat', 'trl'] as const;

export const exportRun: Command = {
  usage:
    'export --run DIR [--step N|best|last] --format peft|merged|gguf|chat|trl [--precision f16|q8_0] [--split S] [--trust] --out DIR',
  summary:
    'Write a checkpoint as a PEFT adapter, a merged model, GGUF for llama.cpp and Ollama or a folder for TRL, or a split’s episodes as chat JSON Lines.',
  flags: ['run', 'step', 'format', 'precision', 'split', 'data', 'trust', 'out', 'json'],
  async run({ flags, output, platform }) {
    const { run, out, step: named } = flags;
    if (!run) throw new InputError('Name the run to export with --run DIR.');
    if (!out) throw new InputError('Name a new folder for the export with --out DIR.');
    const format = FORMATS.find((each) => each === flags.format);
    if (!format) throw new InputError(`--format takes one of: ${FORMATS.join(', ')}.`);
    if (format !== 'chat' && flags.split !== undefined) throw new InputError('--split goes only with --format chat.');
    if (format !== 'gguf' && flags.precision !== undefined)
      throw new InputError('--precision goes only with --format gguf.');
    const precision = PRECISIONS.find((each) => each === (flags.precision ?? 'f16').toLowerCase());
    if (!precision) throw new InputError(`--precision takes one of: ${PRECISIONS.join(', ')}.`);
    const split = splitNamed(flags.split ?? 'train');
    const step = named === undefined ? undefined : stepChoice('step', named);
    const { store, config: stored } = await openRun(run);
    const config = await configFrom(flags, stored);
    let dataset: Promise<Dataset> | undefined;
    const readData = (): Promise<Dataset> => (dataset ??= datasetFor(config, store));
    const exporting = { config, store, platform, warn, readData };
    if (format === 'chat') {
      const { exportChats } = await import('../export/export-chats');
      const counts = await fillNewFolder(out, interruption(), async (sink) =>
        exportChats({ ...exporting, sink }, await readData(), split, step),
      );
      output.print({ event: 'export', format, out, ...counts }, describeChats(counts));
    } else {
      const { checkSameData, exportModel } = await import('../export/export-model');
      // The export may not need the data, but what was named must not be passed over.
      if (flags.data !== undefined) await checkSameData(exporting, await readData());
      const written = await fillNewFolder(out, interruption(), async (sink) => {
        if (format !== 'trl') return exportModel({ ...exporting, sink }, format, step ?? 'last', precision);
        const { exportTrl } = await import('../export/export-trl');
        return exportTrl({ ...exporting, sink }, await readData(), step ?? 'last');
      });
      const hasCode = (format === 'peft' || format === 'trl') && config.env.source !== undefined;
      const code = hasCode ? ', with the code of your environment' : '';
      output.print(
        { event: 'export', format, out, step: written },
        `Wrote step ${written} to ${out}${code}. Its README.md shows how to use it.`,
      );
    }
  },
};
