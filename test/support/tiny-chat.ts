/** A byte-level tokenizer with ChatML control tokens and a template without tools. Runs in Node and in a browser. */
import type { ChatFiles } from '../../src/core/chat';

/** Ids 0 to 255 are the bytes, so `'a'` is 97. The control tokens follow. */
export const TINY_TOKENS = { endOfText: 256, start: 257, end: 258 } as const;

/** Each of these is one token, to keep prompts short. */
const WORDS = ['system', 'user', 'assistant', 'search', 'answer'];

const TEMPLATE = `{% for turn in messages %}<|im_start|>{{ turn.role }}
{{ turn.content }}<|im_end|>
{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant
{% endif %}`;

/** A model needs a vocabulary of this size or more. Ids that the tokenizer lacks decode to nothing. */
export const TINY_VOCAB_SIZE = 288;

/** The stop tokens are `end`, then `endOfText`. */
export function tinyChatFiles(): ChatFiles {
  const controls = ['<|endoftext|>', '<|im_start|>', '<|im_end|>'];
  const tokens = [...byteCharacters(), ...controls];
  const merges: [string, string][] = [];
  for (const word of WORDS) {
    for (let length = 2; length <= word.length; length++) {
      if (tokens.includes(word.slice(0, length))) continue;
      tokens.push(word.slice(0, length));
      merges.push([word.slice(0, length - 1), word[length - 1]]);
    }
  }
  const byteLevel = { type: 'ByteLevel', add_prefix_space: false, trim_offsets: true, use_regex: true };
  const flags = { single_word: false, lstrip: false, rstrip: false, normalized: false, special: true };
  const vocab = Object.fromEntries(tokens.map((token, id) => [token, id]));
  return {
    tokenizer: JSON.stringify({
      version: '1.0',
      added_tokens: controls.map((content) => ({ id: vocab[content], content, ...flags })),
      normalizer: null,
      pre_tokenizer: byteLevel,
      post_processor: null,
      decoder: byteLevel,
      model: { type: 'BPE', vocab, merges, ignore_merges: true },
    }),
    tokenizerConfig: JSON.stringify({ eos_token: '<|im_end|>', chat_template: TEMPLATE }),
    generationConfig: JSON.stringify({ eos_token_id: [TINY_TOKENS.end, TINY_TOKENS.endOfText] }),
    modelConfig: JSON.stringify({ vocab_size: TINY_VOCAB_SIZE, eos_token_id: TINY_TOKENS.end }),
  };
}

/** The printable character that byte-level tokenizers use for each byte. */
function byteCharacters(): string[] {
  let spare = 256;
  return Array.from({ length: 256 }, (_, byte) => {
    const printable = (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
    return String.fromCharCode(printable ? byte : spare++);
  });
}
