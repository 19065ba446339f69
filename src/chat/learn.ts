/** From a model's files to its vocabulary, its dialects and its stop tokens. */
import type { ChatFiles } from '../core/chat';
import type { RunConfig } from '../core/config';
import { InputError } from '../core/errors';
import { Dialect } from './dialect';
import { type ChatSettings, parseChatFiles, type TemplateSource } from './files';
import { PLAIN_TEMPLATE } from './plain';
import { Renderer } from './renderer';
import { Vocabulary } from './vocabulary';

export interface LearnedFormat {
  vocabulary: Vocabulary;
  /** One and the same, unless the model has a second template for tools. */
  withoutTools: Dialect;
  withTools: Dialect;
  stopTokens: number[];
  isPlain: boolean;
}

export function learnFormat(files: ChatFiles, options: RunConfig['chat']): LearnedFormat {
  const settings = withOwnTemplates(parseChatFiles(files), options);
  const vocabulary = new Vocabulary(settings.tokenizer);
  const eosIds = [vocabulary.idOf(settings.namedTokens.eos_token) ?? [], settings.eosIds].flat();

  const template = options.format === 'plain' ? undefined : settings.template;
  const variables = template
    ? { ...settings.namedTokens, enable_thinking: options.thinking }
    : plainTokens(vocabulary, eosIds);
  const learn = (source: TemplateSource): Dialect =>
    new Dialect(new Renderer(source, variables, vocabulary.shield), vocabulary);
  const withoutTools = learn(template ?? PLAIN_TEMPLATE);
  const withTools = template && settings.toolTemplate ? learn(settings.toolTemplate) : withoutTools;

  const endsOfTurn = [withoutTools, withTools].flatMap(({ endOfTurn }) => vocabulary.encodeMarked(endOfTurn));
  const stopTokens = [...new Set([...endsOfTurn, ...eosIds])];
  return { vocabulary, withoutTools, withTools, stopTokens, isPlain: !template };
}

/** A run's own template replaces both of the model's. */
function withOwnTemplates(settings: ChatSettings, { template, toolTemplate }: RunConfig['chat']): ChatSettings {
  return {
    ...settings,
    ...(template && { template: { file: 'chat.template', text: template }, toolTemplate: undefined }),
    ...(toolTemplate && { toolTemplate: { file: 'chat.toolTemplate', text: toolTemplate } }),
  };
}

function plainTokens(vocabulary: Vocabulary, eosIds: readonly number[]): ChatSettings['namedTokens'] {
  const eos = eosIds.map((id) => vocabulary.control(id)).find(Boolean);
  if (eos) return { bos_token: vocabulary.documentStart(), eos_token: eos };
  throw new InputError(
    'The plain format ends a turn with the end-of-text token, and this model names none. ' +
      'Set eos_token in tokenizer_config.json, or eos_token_id in config.json, to one of the added_tokens of tokenizer.json.',
  );
}
