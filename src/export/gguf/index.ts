/** A whole model for llama.cpp and Ollama. See docs/guides/gguf.md. */
import { parseChatFiles } from '../../chat/files';
import { learnFormat } from '../../chat/learn';
import { trainingTemplate } from '../../chat/training-template';
import type { AgentSpec } from '../../core/agent-spec';
import type { ChatFiles } from '../../core/chat';
import type { RunConfig } from '../../core/config';
import { InputError } from '../../core/errors';
import { objectIn, parseJsonFile } from '../../core/json';
import type { Shape } from '../../model/shape';
import { asFunction } from '../chats';
import { type Sink, writeJson, writeText } from '../sink';
import type { WeightStream } from '../weight-stream';
import { architectureOf } from './architecture';
import { entry } from './file';
import { jinjaTemplate } from './jinja-template';
import { GGUF_FILE, modelfile } from './modelfile';
import type { Precision } from './precision';
import { tokenizerMetadata } from './tokenizer';
import { ggufUsage } from './usage';
import { writeGguf } from './weights';

export interface GgufModel {
  /** As people know it. */
  label: string;
  files: ChatFiles;
  chat: RunConfig['chat'];
  shape: Shape;
  spec: AgentSpec;
  precision: Precision;
  weights(): Promise<WeightStream>;
}

/** Refuses what llama.cpp would not run as we do, before it writes anything. Returns the card's lines on its use. */
export async function writeGgufFiles(sink: Sink, model: GgufModel): Promise<string[]> {
  const { label, files, chat, shape, spec } = model;
  const refuse = (cause: string): never => {
    throw new InputError(`${label} cannot be exported as GGUF, because ${cause}. Export it as merged instead.`);
  };
  const { model_type } = objectIn(parseJsonFile(files.modelConfig.trim(), 'config.json'));
  const architecture = architectureOf(shape, String(model_type), refuse);
  const metadata = {
    ...architecture.metadata,
    'general.name': entry.text(label),
    'general.sampling.temp': entry.float(0),
    ...tokenizerMetadata(parseChatFiles(files), spec.stopTokens, shape.vocabulary, refuse),
    'tokenizer.chat_template': entry.text(jinjaTemplate(trainingTemplate(files, chat).template, spec)),
  };
  const format = learnFormat(files, chat);
  const forOllama = modelfile(format, spec);
  const weights = await model.weights();
  await sink(GGUF_FILE, (write) => writeGguf(write, metadata, architecture, weights, model.precision));
  await writeText(sink, 'Modelfile', forOllama);
  await writeJson(sink, 'tools.json', spec.tools.map(asFunction));
  return ggufUsage(spec, Boolean(format.withTools.native));
}
