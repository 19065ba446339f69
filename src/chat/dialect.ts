/**
 * Learns from one template how to append to a conversation.
 *
 * A template can only render a whole conversation, and may rewrite the past when it does (Qwen3 drops old reasoning).
 * So the real history is never given to it. A new turn is rendered after a short made-up one, which is then cut away.
 */
import type { ChatFormat } from '../core/chat';
import type { Message, ToolSchema } from '../core/environment';
import { InputError, isInputError } from '../core/errors';
import type { Action } from './calls';
import { CALL_PARSERS, type CallParser } from './native-tools';
import type { Renderer } from './renderer';
import { asText, describeTools, parseTextCalls } from './text-tools';
import type { Vocabulary } from './vocabulary';

export const PROBE = '7301946285';
export const QUESTION: Message = { role: 'user', content: '1' };
export const ANSWER: Message = { role: 'assistant', content: PROBE };
const RULE = '2718281828';
const TOOL: ToolSchema = {
  name: 'probe',
  description: PROBE,
  parameters: { type: 'object', properties: { n: { type: 'string', description: 'n', pattern: RULE } } },
};
const CALL: Message = { role: 'assistant', content: '', toolCalls: [{ name: TOOL.name, arguments: { 2: '<' } }] };

/** All text in and out is marked text. */
export class Dialect {
  /** The control token with which the template ends a turn of the model's. */
  readonly endOfTurn: string;
  /** What comes before `turn()` in the made-up conversation. */
  readonly context: string;
  private readonly think: { open: string; close: string };
  /** The template has a place for reasoning. */
  private readonly reasons: boolean;
  /** The prompt leaves the model to write reasoning. */
  readonly mayReason: boolean;
  /** Spaces that the template puts before a turn's content. */
  private readonly indent: string;
  /** Unset if tools go as text. */
  readonly native: CallParser | undefined;

  constructor(
    readonly renderer: Renderer,
    private readonly vocabulary: Vocabulary,
  ) {
    this.think = { open: vocabulary.mark('<think>'), close: vocabulary.mark('</think>') };
    this.context = renderer.prompt([QUESTION]);
    const [before, after] = this.afterContext(ANSWER).split(PROBE);
    if (after === undefined) this.refuse('it leaves out what the model wrote');
    const [gap, control] = vocabulary.split(after);
    if (control === undefined || gap.trim()) this.refuse('it does not end a turn with a control token');
    this.endOfTurn = control;
    this.indent = before.trim() ? '' : before;
    this.reasons = renderer.transcript([QUESTION, { ...ANSWER, content: '2', reasoning: PROBE }]).includes(PROBE);
    this.mayReason = this.reasons && !this.context.includes(this.think.close);
    this.native = this.findNativeCalls();
    this.checkAppends([QUESTION]);
    const withSystem: Message[] = [{ role: 'system', content: '0' }, QUESTION];
    if (unlessRefused(() => renderer.prompt(withSystem))) this.checkAppends(withSystem);
  }

  get thinking(): ChatFormat['thinking'] {
    if (!this.reasons) return 'never';
    return this.mayReason ? 'on' : 'off';
  }

  opening(messages: readonly Message[], tools: readonly ToolSchema[]): string {
    if (this.native) return this.renderer.prompt(messages, tools);
    return this.renderer.prompt(asText(describeTools(messages, tools), tools));
  }

  /** From the end of the prompt to the end-of-turn token. */
  turn(action: Message, tools: readonly ToolSchema[]): string {
    const message: Message = { ...action, role: 'assistant', reasoning: this.mayReason ? action.reasoning : undefined };
    return this.throughEndOfTurn(this.afterContext(this.native ? message : asText([message], tools)[0]));
  }

  /** From the end-of-turn token to the start of the model's next turn. */
  continuation(reply: readonly Message[]): string {
    const text = this.renderer.prompt([QUESTION, ANSWER, ...(this.native ? reply : asText(reply, []))]);
    return text.slice(text.indexOf(this.endOfTurn, text.indexOf(PROBE)));
  }

  /** `turn` comes without its stop token. */
  parse(turn: string, tools: readonly ToolSchema[]): Message {
    const { shield } = this.vocabulary;
    const [thought, rest] = this.splitReasoning(turn.startsWith(this.indent) ? turn.slice(this.indent.length) : turn);
    const action = this.readCalls(rest, tools);
    const reasoning = shield.reveal(thought).trim();
    return { role: 'assistant', ...action, ...(reasoning ? { reasoning } : {}) };
  }

  /** `content` is the action's, marked. As in Qwen3's template, a closing tag alone ends reasoning too. */
  interpret(action: Message, content: string, tools: readonly ToolSchema[]): Message {
    const { open, close } = this.think;
    const end = this.reasons ? content.indexOf(close) : -1;
    const head = content.slice(0, Math.max(end, 0)).trimStart();
    const thought = head.startsWith(open) ? head.slice(open.length) : head;
    const rest = end < 0 ? content : content.slice(end + close.length).replace(/^\n+/, '');
    if (this.reasons && (thought.includes(open) || rest.trimStart().startsWith(open)))
      return { ...action, malformed: 'Reasoning must come first, and end with </think>.' };
    const spelled = this.vocabulary.shield.reveal(thought).replace(/^\n+|(?<!\n)\n+$/g, '');
    if (action.reasoning && spelled.trim() && spelled.trim() !== action.reasoning.trim())
      return { ...action, malformed: 'It has one reasoning in its content, and another beside it. Keep one.' };
    const { toolCalls: called = [], ...read } = this.readCalls(rest, tools);
    const toolCalls = [...called, ...(action.toolCalls ?? [])];
    const reasoning = action.reasoning || spelled;
    return {
      role: 'assistant',
      ...read,
      ...(toolCalls.length > 0 && { toolCalls }),
      ...(reasoning.trim() && { reasoning }),
    };
  }

  private readCalls(turn: string, tools: readonly ToolSchema[]): Action {
    return this.native?.(turn, tools, this.vocabulary) ?? parseTextCalls(this.vocabulary.shield.reveal(turn), tools);
  }

  /** Reasoning that was cut off is still reasoning: nothing in it counts as a call or an answer. */
  private splitReasoning(turn: string): [reasoning: string, rest: string] {
    const { open, close } = this.think;
    if (!this.reasons) return ['', turn];
    const openedByPrompt = this.mayReason && this.context.includes(open);
    const start = openedByPrompt ? 0 : turn.indexOf(open);
    if (start < 0) return ['', turn];
    const before = turn.slice(0, start).trim();
    const end = turn.indexOf(close, start);
    if (end < 0) return [turn.slice(start).replace(open, ''), before];
    return [turn.slice(start, end).replace(open, ''), before + turn.slice(end + close.length).replace(/^\n+/, '')];
  }

  private afterContext(message: Message): string {
    const text = this.renderer.transcript([QUESTION, message]);
    if (!text.startsWith(this.context)) this.refuse('a finished turn does not begin as its prompt does');
    return text.slice(this.context.length);
  }

  private throughEndOfTurn(text: string): string {
    const end = text.indexOf(this.endOfTurn);
    if (end < 0) this.refuse(`it does not end every turn with ${this.endOfTurn}`);
    return text.slice(0, end + this.endOfTurn.length);
  }

  /** Tools are native if the template shows them whole, writes a call that we can read back, and takes a reply. */
  private findNativeCalls(): CallParser | undefined {
    return unlessRefused(() => {
      const shown = this.renderer.prompt([QUESTION], [TOOL]);
      if (!shown.includes(PROBE) || !shown.includes(RULE)) return undefined;
      const reply: Message = { role: 'tool', content: '4815162342' };
      const afterAnswer = this.renderer.prompt([QUESTION, ANSWER, reply]).split(PROBE)[1];
      const afterCall = this.renderer.prompt([QUESTION, CALL, reply]);
      if (!afterAnswer?.includes(reply.content) || !afterCall.endsWith(afterAnswer)) return undefined;
      const [, turn] = this.splitReasoning(this.afterContext(CALL).split(this.endOfTurn)[0]);
      const expected = JSON.stringify(CALL.toolCalls);
      return CALL_PARSERS.find((parse) => JSON.stringify(parse(turn, [TOOL], this.vocabulary).toolCalls) === expected);
    });
  }

  /** Turn by turn we must reach what the template renders in one go, but for the empty reasoning that it may drop. */
  private checkAppends(opening: readonly Message[]): void {
    const withoutReasoning = (text: string): string => text.replace(/<think>\s*(<\/think>\s*)?/g, '');
    const messages = [...opening];
    let appended = this.opening(messages, []);
    for (const n of ['2', '3']) {
      const answer: Message = { role: 'assistant', content: n };
      const reply: Message = { role: 'user', content: n + n };
      messages.push(answer, reply);
      appended += this.turn(answer, []) + this.continuation([reply]).slice(this.endOfTurn.length);
      if (withoutReasoning(appended) !== withoutReasoning(this.renderer.prompt(messages))) {
        this.refuse('it numbers, moves or rewrites turns as the conversation grows');
      }
    }
  }

  private refuse(cause: string): never {
    throw new InputError(
      `${this.renderer.file}: the chat template cannot be appended to, because ${cause}. ` +
        'Set chat.format=plain, or give the model another chat_template.jinja.',
    );
  }
}

function unlessRefused<T>(attempt: () => T): T | undefined {
  try {
    return attempt();
  } catch (error) {
    if (isInputError(error)) return undefined;
    throw error;
  }
}
