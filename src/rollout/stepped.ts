/** The agent loop turned inside out, for a model that runs elsewhere and sends one turn at a time. */
import type { Message, Task, ToolSchema } from '../core/environment';
import { isFault, type Rollout } from '../core/trajectory';
import { type Actor, attempt, NO_TOKENS, WITHOUT_TOKENS, type World } from './episode';
import { asCompletion } from './scripted';

/** A turn as it was sampled, as it was written, or as it was parsed; or no turn, to have the episode graded. */
export type Move = { tokens: number[] } | { text: string } | { action: Message } | 'finish';

/** What is new since the last move. */
export interface View {
  messages: Message[];
  tools?: ToolSchema[];
  /** With tokens: those to append, and how the next turn ends. */
  next?: { tokens: number[]; maxTokens: number; stopTokens: readonly number[] };
  /** It holds ground truth. */
  ended?: Rollout;
}

/** Each call must be answered before the next. */
export class SteppedEpisode {
  private readonly world: World;
  private show: (view: View) => void = () => {};
  private take: (move: Move) => void = () => {};
  /** How many messages and tokens the other side has. */
  private known = { messages: 0, tokens: 0 };

  constructor(
    world: World,
    private readonly withTokens: boolean,
  ) {
    this.world = withTokens ? world : { ...world, chat: { ...world.chat, ...WITHOUT_TOKENS } };
  }

  begin(task: Task, onEnd: () => void): Promise<View> {
    return this.viewAfter(async () => {
      const ended = await attempt(task, this.world, this.act);
      onEnd();
      this.show({ messages: isFault(ended) ? [] : ended.messages.slice(this.known.messages), ended });
    });
  }

  move(move: Move): Promise<View> {
    return this.viewAfter(() => this.take(move));
  }

  private viewAfter(start: () => void): Promise<View> {
    return new Promise((resolve) => {
      this.show = resolve;
      start();
    });
  }

  private readonly act: Actor = async (context, maxTokens, tools, messages) => {
    const { chat } = this.world;
    const { stopTokens } = chat;
    const next = { tokens: [...context.subarray(this.known.tokens)], maxTokens, stopTokens };
    const move = await new Promise<Move>((resolve) => {
      this.take = resolve;
      this.show({ messages: messages.slice(this.known.messages), tools, ...(this.withTokens && { next }) });
    });
    this.known = { messages: messages.length + 1, tokens: context.length };
    if (move === 'finish') return undefined;
    if (!('tokens' in move))
      return { ...asCompletion(NO_TOKENS), action: 'text' in move ? chat.parseText(move.text, tools) : move.action };
    this.known.tokens += move.tokens.length;
    const stopped = stopTokens.includes(move.tokens[move.tokens.length - 1]);
    return { ...asCompletion(Int32Array.from(move.tokens)), stop: stopped ? 'stop' : 'length' };
  };
}
