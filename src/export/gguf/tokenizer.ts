/** A `tokenizer.json` as llama.cpp's vocabulary. Its ways of splitting text are built in, and a file only names one. */
import { Tokenizer } from '@huggingface/tokenizers';
import { z } from 'zod';
import type { ChatSettings, TokenizerJson } from '../../chat/files';
import { GPT2_WORDS } from '../../chat/vocabulary';
import { type JsonObject, objectIn } from '../../core/json';
import { entry, type Metadata } from './file';

type Refuse = (cause: string) => never;

const wordsWith = (digits: string): string =>
  String.raw`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|${digits}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`;
const DIGIT = String.raw`\p{N}`;

/** With `wholeWords`, a word that the vocabulary has is one token whatever the merges say. */
const SPLITTERS = [
  { name: 'gpt-2', patterns: [GPT2_WORDS], wholeWords: false },
  { name: 'smollm', patterns: [DIGIT, GPT2_WORDS], wholeWords: false },
  { name: 'qwen2', patterns: [wordsWith(DIGIT)], wholeWords: false },
  { name: 'dbrx', patterns: [wordsWith(`${DIGIT}{1,3}`)], wholeWords: false },
  { name: 'llama-bpe', patterns: [wordsWith(`${DIGIT}{1,3}`)], wholeWords: true },
];

const TOKEN_TYPES = { normal: 1, control: 3, added: 4, unused: 5 };
/** llama.cpp stops at each of these. */
const STOP_KEYS = ['eos', 'eot', 'eom'];

const bpeSchema = z.object({
  vocab: z.record(z.string(), z.int()),
  merges: z.array(z.union([z.string(), z.array(z.string()).transform((pair) => pair.join(' '))])),
  ignore_merges: z.boolean().nullish(),
  continuing_subword_prefix: z.literal('').nullish(),
  end_of_word_suffix: z.literal('').nullish(),
});
type Bpe = z.output<typeof bpeSchema>;

function stepsOf(step: JsonObject): JsonObject[] {
  return Array.isArray(step.pretokenizers) ? step.pretokenizers.flatMap((each) => stepsOf(objectIn(each))) : [step];
}

/** A step that is not a plain split has a pattern that matches none of llama.cpp's. */
function patternsOf(step: JsonObject): unknown[] {
  if (step.type === 'ByteLevel' && !step.add_prefix_space) return step.use_regex === false ? [] : [GPT2_WORDS];
  if (step.type === 'Digits' && step.individual_digits) return [DIGIT];
  const keepsMatches = step.behavior === 'Isolated' || (step.behavior === 'Removed' && step.invert);
  return [step.type === 'Split' && keepsMatches ? objectIn(step.pattern).Regex : undefined];
}

/** If so, it makes no difference whether whole words are looked up first. */
function mergesReachEveryWord(tokenizer: TokenizerJson, { vocab }: Bpe): boolean {
  const bare = { added_tokens: [], normalizer: null, pre_tokenizer: null, post_processor: null, decoder: null };
  const { model } = new Tokenizer({ ...bare, model: { ...tokenizer.model, ignore_merges: false } }, {});
  const added = new Set(tokenizer.added_tokens.map(({ content }) => content));
  return Object.keys(vocab).every((word) => added.has(word) || model?.([word]).length === 1);
}

function splitterOf(tokenizer: TokenizerJson, steps: JsonObject[], bpe: Bpe, refuse: Refuse): string {
  const patterns = JSON.stringify(steps.flatMap(patternsOf));
  const alike = SPLITTERS.filter((each) => JSON.stringify(each.patterns) === patterns);
  if (alike.length === 0) refuse('its tokenizer splits text into words by a rule that llama.cpp does not have');
  const same = alike.find(({ wholeWords }) => wholeWords === Boolean(bpe.ignore_merges));
  if (!same && !mergesReachEveryWord(tokenizer, bpe))
    refuse('its tokenizer has whole words that no merge makes, which llama.cpp would split');
  return (same ?? alike[0]).name;
}

/** `size` is the number of the embedding's rows, which are often more than the tokens. */
export function tokenizerMetadata(
  { tokenizer, namedTokens }: ChatSettings,
  stopTokens: readonly number[],
  size: number,
  refuse: Refuse,
): Metadata {
  const steps = stepsOf(objectIn(tokenizer.pre_tokenizer as JsonObject));
  const { data: bpe } = bpeSchema.safeParse(tokenizer.model);
  if (!bpe || steps.at(-1)?.type !== 'ByteLevel') return refuse('its tokenizer is not a byte-level BPE');
  const pre = splitterOf(tokenizer, steps, bpe, refuse);
  const normalizer = objectIn(tokenizer.normalizer as JsonObject);
  if (normalizer.type && normalizer.type !== 'NFC' && String(normalizer.normalizers) !== '')
    refuse(`its tokenizer rewrites text (${normalizer.type}), which llama.cpp would not`);
  const swallowing = tokenizer.added_tokens.find(({ lstrip, rstrip }) => lstrip || rstrip);
  if (swallowing) refuse(`its token ${swallowing.content} takes in the spaces beside it, which llama.cpp would keep`);
  if (stopTokens.length > STOP_KEYS.length)
    refuse(`it has ${stopTokens.length} stop tokens, and llama.cpp takes ${STOP_KEYS.length}`);

  const tokens = Array.from({ length: size }, (_, id) => `[PAD${id}]`);
  const types = tokens.map(() => TOKEN_TYPES.unused);
  const place = (text: string, id: number, type: number): void => {
    if (id >= size) return; // The model can neither read nor write it.
    tokens[id] = text;
    types[id] = stopTokens.includes(id) ? TOKEN_TYPES.control : type;
  };
  for (const [text, id] of Object.entries(bpe.vocab)) place(text, id, TOKEN_TYPES.normal);
  // The servers hide control tokens from the output, so a tag such as <tool_call> must not become one.
  for (const { content, id, special } of tokenizer.added_tokens)
    place(content, id, special && !/^<\/?(tool_call|think)>$/.test(content) ? TOKEN_TYPES.control : TOKEN_TYPES.added);
  if (new Set(tokens).size < size) refuse('two of its tokens have the same text, which llama.cpp does not allow');

  const start = tokens.indexOf(namedTokens.bos_token);
  return {
    'tokenizer.ggml.model': entry.text('gpt2'),
    'tokenizer.ggml.pre': entry.text(pre),
    'tokenizer.ggml.tokens': entry.texts(tokens),
    'tokenizer.ggml.token_type': entry.integers(types),
    'tokenizer.ggml.merges': entry.texts(bpe.merges),
    'tokenizer.ggml.bos_token_id': entry.count(start < 0 ? stopTokens[0] : start),
    // The template writes it where the model had one.
    'tokenizer.ggml.add_bos_token': entry.flag(false),
    ...Object.fromEntries(stopTokens.map((id, i) => [`tokenizer.ggml.${STOP_KEYS[i]}_token_id`, entry.count(id)])),
    // Ollama's own engine reads this list instead.
    'tokenizer.ggml.eos_token_ids': entry.integers([...stopTokens]),
  };
}
