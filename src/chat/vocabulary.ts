/** The tokenizer, with a strict line between control tokens and text. */
import { Tokenizer } from '@huggingface/tokenizers';
import { InputError, messageOf } from '../core/errors';
import { isJsonObject } from '../core/json';
import type { AddedToken, TokenizerJson } from './files';
import { anyOf, Shield } from './shield';

/** "Marked" text has control tokens written out, and all else hidden by `shield`. */
export class Vocabulary {
  readonly shield: Shield;
  private readonly tokenizer: Tokenizer;
  private readonly added: Map<string, AddedToken>;
  private readonly controlText: Map<number, string>;
  private readonly controlPattern: RegExp;
  private readonly wordPattern: RegExp;
  private readonly dropsUnknown: boolean;

  constructor(json: TokenizerJson) {
    try {
      const absent = { normalizer: null, post_processor: null, decoder: null };
      this.tokenizer = new Tokenizer({ ...absent, ...json, pre_tokenizer: unicodeAware(json.pre_tokenizer) }, {});
    } catch (error) {
      throw new InputError(
        `tokenizer.json cannot be used (${messageOf(error)}). Use the file that came with the model.`,
      );
    }
    const controls = json.added_tokens.filter((token) => !isWord(token));
    const words = json.added_tokens.filter(isWord).map((token) => token.content);
    this.added = new Map(json.added_tokens.map((token) => [token.content, token]));
    this.controlText = new Map(controls.map((token) => [token.id, token.content]));
    this.controlPattern = new RegExp(`(${anyOf([...this.controlText.values()])})`);
    this.wordPattern = new RegExp(`(${anyOf(words)})`);
    this.dropsUnknown = 'merges' in json.model && !json.model.unk_token && !json.model.byte_fallback;
    this.shield = new Shield([...this.controlText.values()]);
  }

  idOf(token: string): number | undefined {
    return this.tokenizer.token_to_id(token);
  }

  /** The control token with this id, if it is one. */
  control(id: number): string | undefined {
    return this.controlText.get(id);
  }

  /** What the tokenizer puts before a document, such as Llama's `<|begin_of_text|>`. */
  documentStart(): string {
    const { ids } = this.tokenizer.encode('a');
    return this.control(ids[0]) ?? '';
  }

  /** Text and control tokens in turn, starting and ending with text. */
  split(marked: string): string[] {
    return marked.split(this.controlPattern);
  }

  /** Marked text, where a control token that is written out in `text` stands for itself. */
  mark(text: string): string {
    return this.split(text)
      .map((part, i) => (i % 2 ? part : this.shield.hide(part)))
      .join('');
  }

  encodeMarked(marked: string): number[] {
    return this.encodeParts(this.split(marked), (text, i) => this.encodeText(this.shield.reveal(text), i === 0));
  }

  /** Never gives a control token. Some tokenizers put a space before the `first` text of a document only. */
  encodeText(text: string, first = false): number[] {
    return this.encodeParts(text.split(this.wordPattern), (part, i) => this.encodePieces(part, first && i === 0));
  }

  /** Ids that the tokenizer lacks are left out: a model's embedding is often padded beyond them. */
  decode(ids: Iterable<number>): string {
    const known = [...ids].filter((id) => this.tokenizer.id_to_token(id) !== undefined);
    return known.length ? this.tokenizer.decode(known, { clean_up_tokenization_spaces: false }) : '';
  }

  /** Marked text, in which a control token differs from the same letters spelled out. */
  decodeMarked(ids: Int32Array): string {
    let marked = '';
    let start = 0;
    ids.forEach((id, i) => {
      const control = this.control(id);
      if (control === undefined) return;
      marked += this.shield.hide(this.decode(ids.subarray(start, i))) + control;
      start = i + 1;
    });
    return marked + this.shield.hide(this.decode(ids.subarray(start)));
  }

  /** `parts` has text and added tokens in turn. An added token may swallow the spaces beside it. */
  private encodeParts(parts: string[], encode: (text: string, index: number) => number[]): number[] {
    return parts.flatMap((part, i) => {
      if (i % 2) return (this.added.get(part) as AddedToken).id;
      const start = this.added.get(parts[i - 1])?.rstrip ? part.trimStart() : part;
      const text = this.added.get(parts[i + 1])?.lstrip ? start.trimEnd() : start;
      return text ? encode(text, i) : [];
    });
  }

  /** The library's own steps, less its search for added tokens. */
  private encodePieces(text: string, first: boolean): number[] {
    const { normalizer, pre_tokenizer, model } = this.tokenizer;
    const normal: string = normalizer ? normalizer(text) : text;
    const words: string[] = pre_tokenizer ? pre_tokenizer(normal, { section_index: first ? 0 : 1 }) : [normal];
    // SmolLM2 lacks a few bytes. Python's tokenizers drop them before merging, and the library only after.
    const known = (word: string): string => [...word].filter((char) => this.idOf(char) !== undefined).join('');
    const pieces: string[] = model?.(this.dropsUnknown ? words.map(known) : words) ?? [];
    return pieces.flatMap((piece) => {
      const id = this.idOf(piece) ?? model?.unk_token_id;
      if (id === undefined) return [];
      // A control token may be in the ordinary vocabulary as well, within reach of the merges.
      const spelled = this.controlText.has(id) && normal.includes(piece);
      return spelled ? [...piece].flatMap((char) => (char === piece ? [] : (this.idOf(char) ?? []))) : id;
    });
  }
}

/** Some tokenizers add plain words or runs of spaces. Those are text like any other. */
function isWord(token: AddedToken): boolean {
  return !token.special && /^[\p{L}\p{M}\p{N}\s▁]+$/u.test(token.content);
}

export const GPT2_WORDS = String.raw`'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+`;

/**
 * The library's `Digits` and `ByteLevel` use JavaScript's `\d` and `\s`, and so split `²` and U+0085 otherwise than
 * Python's tokenizers do. Its `Split` translates patterns properly, so those two steps are restated with it.
 */
function unicodeAware(step: unknown): unknown {
  if (!isJsonObject(step)) return null;
  const split = (Regex: string): unknown => ({
    type: 'Split',
    pattern: { Regex },
    behavior: 'Isolated',
    invert: false,
  });
  if (Array.isArray(step.pretokenizers)) return { ...step, pretokenizers: step.pretokenizers.map(unicodeAware) };
  if (step.type === 'Digits') return split(step.individual_digits ? '\\p{N}' : '\\p{N}+');
  if (step.type === 'ByteLevel' && step.use_regex !== false && !step.add_prefix_space) {
    return { type: 'Sequence', pretokenizers: [split(GPT2_WORDS), { ...step, use_regex: false }] };
  }
  return step;
}
