/** A run's checkpoint as a PEFT adapter or as a whole model. */

import { type AgentSpec, type SpecRequest, specOf } from '../agent/spec';
import { readChatFiles } from '../chat/read-files';
import type { RunConfig } from '../core/config';
import type { Dataset } from '../core/dataset';
import { InputError } from '../core/errors';
import type { RunStore } from '../core/run-store';
import { baseLayout, loraLayout } from '../model/layout';
import { withStoredHead } from '../model/load';
import { parseShape } from '../model/shape';
import { stateOf } from '../rl/method';
import { METHODS } from '../rl/registry';
import { stopsAtResult } from '../run/agent-spec';
import { chosenCheckpoint, type StepChoice } from '../run/chosen-step';
import type { Platform } from '../run/platform';
import { checkSameModel, datasetSha256 } from '../settings/resume';
import { isImportedName } from '../store/browser/imported-models';
import { isBundledName } from '../store/bundled';
import { specIfKnown } from './agent-file';
import { modelCard } from './card';
import { criticSize } from './critic';
import type { Precision } from './gguf/precision';
import { mergeInto } from './merge';
import { writeChatFiles, writeModelConfig } from './model-folder';
import { BASE_FOLDER, writePeft } from './peft';
import { AGENT_FILE, ENVIRONMENT_FILE, PROVENANCE, provenanceOf } from './provenance';
import { type Sink, writeJson, writeText } from './sink';
import { tensorsIn } from './tensors';
import { WeightFiles } from './weight-files';
import { heldWeights, mergedWeights, type WeightStream } from './weight-stream';

export type RunReader = Pick<RunStore, 'header' | 'steps' | 'checkpoint' | 'outline' | 'replay'>;

export interface Exporting {
  config: RunConfig;
  store: RunReader;
  platform: Pick<Platform, 'openModel' | 'serverAccess'>;
  sink: Sink;
  /** Called only if the run has not stored its agent's job. */
  readData(): Promise<Dataset>;
  /** Told what the export lacks. */
  warn?(text: string): void;
}

export async function checkSameData(
  { config, store }: Pick<Exporting, 'config' | 'store'>,
  dataset: Dataset,
): Promise<void> {
  if ((await store.header())?.dataSha256 !== datasetSha256(dataset))
    throw new InputError(
      `The data is not what this run was trained on (${config.data.join(', ')}). Give the same data.`,
    );
}

/** For the job of training, wherever its data now lies. Other data would give a system message that the model never read. */
async function specRequestOf(exporting: Exporting): Promise<SpecRequest> {
  const { config, store, platform } = exporting;
  const header = await store.header();
  async function readData(): Promise<Dataset> {
    const dataset = await exporting.readData();
    await checkSameData(exporting, dataset);
    return dataset;
  }
  return { config: header?.agent ? header.config : config, platform, header, readData };
}

/** Returns the step that it wrote. */
export async function exportModel(
  exporting: Exporting,
  format: 'peft' | 'merged' | 'gguf',
  choice: StepChoice,
  precision: Precision = 'f16',
): Promise<number> {
  const { config, store, platform, sink, warn } = exporting;
  const isFull = config.tuning === 'full';
  if (isFull && format === 'peft')
    throw new InputError('This run trained every weight (tuning=full), so it has no adapter. Export it as merged.');
  const { step, learner, loop } = await chosenCheckpoint(store, choice);
  const shipsBase = isBundledName(config.model) || isImportedName(config.model);
  const given = await platform.openModel(config.model, config.revision);
  const job = await specRequestOf(exporting);
  await checkSameModel(job.header, given);
  const writesModel = format !== 'peft' || shipsBase;
  const source = writesModel ? await withStoredHead(given) : given;
  const files = await readChatFiles(source);
  const shape = parseShape(files.modelConfig, source.name);
  const specs = isFull ? baseLayout(shape, shape.vocabulary) : loraLayout(shape, config.lora.rank);
  const trained = { ...config.lora, tensors: tensorsIn(learner.weights, specs, criticSize(config, shape)) };

  async function writeModel(into: Sink, fill: (weights: WeightFiles) => Promise<void>): Promise<void> {
    await writeChatFiles(into, files, config.chat);
    await writeModelConfig(into, files);
    const weights = new WeightFiles(into);
    await fill(weights);
    await weights.close();
  }

  const { revision } = source;
  const label = revision ? config.model : (source.name.split(/[\\/]/).at(-1) as string);
  const base = { label, path: shipsBase ? BASE_FOLDER : config.model, revision };
  // A GGUF file's templates hold the job, so it cannot go without one.
  const agent = await (format === 'gguf' ? specOf(job) : specIfKnown(job, warn));
  let use: string[] | undefined;
  if (format === 'peft') {
    await writeChatFiles(sink, files, config.chat);
    await writePeft(sink, trained, base.path, revision);
    if (config.env.source !== undefined) await writeText(sink, ENVIRONMENT_FILE, config.env.source);
    const below: Sink = (name, parts) => sink(`${BASE_FOLDER}/${name}`, parts);
    if (shipsBase) await writeModel(below, (weights) => mergeInto(weights, source, shape));
  } else if (format === 'gguf') {
    const { writeGgufFiles } = await import('./gguf');
    const spec = agent as AgentSpec;
    const weights = async (): Promise<WeightStream> =>
      isFull ? heldWeights(trained.tensors) : mergedWeights(source, shape, trained, config.baseWeights);
    use = await writeGgufFiles(sink, { label, files, chat: config.chat, shape, spec, precision, weights });
  } else {
    await writeModel(sink, async (weights) => {
      if (isFull) for (const [name, tensor] of trained.tensors) await weights.add(name, tensor);
      else await mergeInto(weights, source, shape, trained, config.baseWeights);
    });
  }
  if (agent) await writeJson(sink, AGENT_FILE, agent);
  const events = await store.outline();
  await writeText(sink, 'README.md', modelCard({ format, config, step, events, base, use, hasAgent: Boolean(agent) }));
  const modelHashes = format === 'peft' && !shipsBase ? await source.hashes?.() : undefined;
  const stops = stopsAtResult(config, job.header?.agent);
  const state = stateOf(METHODS[config.method], loop);
  await writeJson(sink, PROVENANCE, {
    ...provenanceOf(config),
    stopsAtResult: stops || undefined,
    step,
    modelHashes,
    ...state,
  });
  return step;
}
