/** Reads what a chat format needs out of a model's small files. */
import { z } from 'zod';
import type { ChatFiles } from '../core/chat';
import { InputError, messageOf } from '../core/errors';
import { TOOL_TEMPLATE_FILE } from '../core/model-source';

const addedToken = z.looseObject({
  content: z.string().min(1),
  special: z.boolean().optional(),
  lstrip: z.boolean().optional(),
  rstrip: z.boolean().optional(),
});
const namedToken = z.union([z.string(), addedToken.transform((token) => token.content)]).nullish();

const tokenizerSchema = z.looseObject({
  model: z.looseObject({}),
  added_tokens: z.array(addedToken.extend({ id: z.int() })).default([]),
});
const tokenizerConfigSchema = z.object({
  added_tokens_decoder: z.record(z.string().regex(/^\d+$/), addedToken).nullish(),
  chat_template: z.union([z.string(), z.array(z.object({ name: z.string(), template: z.string() }))]).nullish(),
  bos_token: namedToken,
  eos_token: namedToken,
  pad_token: namedToken,
  unk_token: namedToken,
});
const eosSchema = z.object({ eos_token_id: z.union([z.int(), z.array(z.int())]).nullish() });

export type TokenizerJson = z.infer<typeof tokenizerSchema>;
export type AddedToken = TokenizerJson['added_tokens'][number];

export interface TemplateSource {
  /** Where it came from, for messages. */
  file: string;
  text: string;
}

export interface ChatSettings {
  tokenizer: TokenizerJson;
  /** `bos_token`, `eos_token` and so on, as a template sees them. */
  namedTokens: Record<string, string>;
  /** Of `generation_config.json`, then of `config.json`. */
  eosIds: number[];
  template?: TemplateSource;
  /** A second template that some models keep for conversations with tools. */
  toolTemplate?: TemplateSource;
}

export function parseChatFiles(files: ChatFiles): ChatSettings {
  const tokenizer = readJson('tokenizer.json', files.tokenizer, tokenizerSchema);
  const { added_tokens_decoder, chat_template, ...named } = readJson(
    'tokenizer_config.json',
    files.tokenizerConfig ?? '{}',
    tokenizerConfigSchema,
  );
  const known = new Set(tokenizer.added_tokens.map((token) => token.id));
  for (const [id, token] of Object.entries(added_tokens_decoder ?? {})) {
    if (!known.has(Number(id))) tokenizer.added_tokens.push({ ...token, id: Number(id) });
  }
  const eosIds = [
    readJson('generation_config.json', files.generationConfig ?? '{}', eosSchema),
    readJson('config.json', files.modelConfig, eosSchema),
  ].flatMap((config) => config.eos_token_id ?? []);
  return {
    tokenizer,
    namedTokens: Object.fromEntries(Object.entries(named).flatMap(([name, text]) => (text ? [[name, text]] : []))),
    eosIds: eosIds.filter((id) => id >= 0),
    ...pickTemplates(files.chatTemplate, chat_template),
    ...(files.toolTemplate?.trim() && {
      toolTemplate: { file: TOOL_TEMPLATE_FILE, text: withoutBom(files.toolTemplate) },
    }),
  };
}

/** As in transformers, a file of its own wins over the config. */
function pickTemplates(
  own: string | undefined,
  inConfig: z.infer<typeof tokenizerConfigSchema>['chat_template'],
): Pick<ChatSettings, 'template' | 'toolTemplate'> {
  if (own?.trim()) return { template: { file: 'chat_template.jinja', text: withoutBom(own) } };
  if (!inConfig?.length) return {};
  if (typeof inConfig === 'string') return { template: { file: 'tokenizer_config.json', text: inConfig } };
  const find = (name: string): TemplateSource | undefined => {
    const text = inConfig.find((entry) => entry.name === name)?.template;
    return text === undefined ? undefined : { file: `tokenizer_config.json, template "${name}"`, text };
  };
  const template = find('default');
  if (!template) {
    throw new InputError(
      `tokenizer_config.json: chat_template has none named "default", only ${inConfig.map(({ name }) => name).join(', ')}. ` +
        'Rename one, or save it as chat_template.jinja.',
    );
  }
  return { template, toolTemplate: find('tool_use') };
}

function readJson<T>(file: string, text: string, schema: z.ZodType<T>): T {
  let value: unknown;
  try {
    value = JSON.parse(withoutBom(text));
  } catch (error) {
    throw new InputError(`${file} is not valid JSON (${messageOf(error)}). It may be cut off: get the file again.`);
  }
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const { path, message } = result.error.issues[0];
  throw new InputError(
    `${file}, at ${path.join('.') || 'the top'}: ${message}. Use the file that came with the model.`,
  );
}

function withoutBom(text: string): string {
  return text.replace(/^\uFEFF/, '');
}
