/** One episode on an OpenEnv server: a reset, then a step for each turn of text and each tool call. */
import type { Message, Opening, Outcome, ToolCall, ToolSchema } from '../../core/environment';
import { InputError } from '../../core/errors';
import { isJsonObject, type JsonObject } from '../../core/json';
import type { OptionsOf } from '../descriptor';
import { programIn } from '../outside/code';
import type { Visit } from '../outside/hosted';
import type { Server } from '../outside/server';
import { argumentsOf, shortError } from '../tools';
import type { Controls } from './actions';
import type { openenv } from './descriptor';
import { breakdownIn, messagesIn, toolsIn } from './observations';
import { Complaint, Session, type StepResult } from './session';

/** A server may be slow to notice that an episode which faulted has gone. */
const PAUSES_WHEN_FULL_MS = [100, 400, 1500];
/** Ten rewards of 0.1 add up to a little less than 1. */
const FULL_REWARD = 1 - 1e-9;

const told = (role: Message['role'], reason: string): Message[] => [{ role, ...shortError(reason) }];

export class OpenEnvVisit implements Visit {
  private session?: Session;
  private controls!: Controls;
  private tools: ToolSchema[] = [];
  private reward?: number;
  private success?: boolean;
  private done = false;

  constructor(
    private readonly server: Server,
    private readonly env: OptionsOf<typeof openenv>,
    private readonly task: JsonObject,
    private readonly readControls: () => Promise<Controls>,
  ) {}

  async start(): Promise<Opening> {
    this.controls = await this.readControls();
    const { act, hasTools } = this.controls;
    const { url } = this.server;
    const first = await this.reset();
    if (first.done) throw new Error(`${url} ended the episode before the first turn`);
    this.tools = act ? [act] : (toolsIn(first.observation) ?? (hasTools ? await this.listTools() : []));
    const said = messagesIn(first.observation, 'reset', this.chosen);
    const { system } = this.env;
    if (said.length === 0 && !system)
      throw new InputError(`${url} opens with nothing for the model to read. Set env.observation or env.system.`);
    const own = said.filter(({ role }) => system === undefined || role !== 'system');
    const messages: Message[] = system ? [{ role: 'system', content: system }, ...own] : own;
    if (!messages.some(({ role }) => role === 'user')) messages.push({ role: 'user', content: 'Begin.' });
    return this.tools.length > 0 ? { messages, tools: this.tools } : { messages };
  }

  async step({ content, toolCalls = [], malformed }: Message): Promise<{ reply: Message[]; done: boolean }> {
    if (malformed !== undefined) return { reply: told('tool', malformed), done: false };
    const reply: Message[] = [];
    for (const call of toolCalls) if (!this.done) reply.push(...(await this.call(call)));
    if (toolCalls.length > 0) return { reply, done: this.done };
    const { text } = this.controls;
    if (text === undefined) return { reply, done: true };
    reply.push(...(await this.take({ [text]: text === 'code' ? programIn(content) : content }, 'text')));
    return { reply, done: this.done };
  }

  async grade(): Promise<Outcome> {
    if (!this.done && this.controls?.finishes) this.record(await this.ask('step', { type: 'finish' }));
    // An episode that the model left unfinished has earned nothing. One that the server ended unscored is not a zero.
    if (this.done && this.reward === undefined) throw new Error(`${this.server.url} ended the episode with no reward`);
    const { reward = 0, success = reward >= FULL_REWARD } = this;
    return { reward, success, checks: [] };
  }

  async leave(faulted: boolean): Promise<void> {
    await this.session?.close(!faulted);
  }

  private get chosen(): string[] | undefined {
    return this.env.observation?.split(/[\s,]+/).filter(Boolean);
  }

  private async ask(type: 'reset' | 'step', data: JsonObject): Promise<StepResult> {
    const result = await (this.session as Session).ask(type, data);
    return { ...result, observation: { metadata: result.metadata ?? {}, ...result.observation } };
  }

  private async reset(): Promise<StepResult> {
    for (let tried = 0; ; tried++) {
      this.session = new Session(this.server);
      try {
        return await this.ask('reset', this.task);
      } catch (error) {
        const full = error instanceof Complaint && error.details.code === 'CAPACITY_REACHED';
        if (!full || tried === PAUSES_WHEN_FULL_MS.length) throw error;
        await this.session.close(false);
        await new Promise((resolve) => setTimeout(resolve, PAUSES_WHEN_FULL_MS[tried]));
      }
    }
  }

  private async listTools(): Promise<ToolSchema[]> {
    const tools = toolsIn((await this.ask('step', { type: 'list_tools' })).observation) ?? [];
    if (tools.length === 0 && this.controls.text === undefined)
      throw new Error(`${this.server.url} takes only tool calls, and lists no tool`);
    return tools;
  }

  private async call(call: ToolCall): Promise<Message[]> {
    const names = this.tools.map(({ name }) => name);
    if (!names.includes(call.name)) return told('tool', `unknown tool. The tools are: ${names.join(', ') || 'none'}.`);
    const args = argumentsOf(call);
    if (!isJsonObject(args)) return told('tool', `the arguments of ${call.name} must be a JSON object.`);
    return this.take(this.controls.act ? args : { type: 'call_tool', tool_name: call.name, arguments: args }, 'call');
  }

  private async take(action: JsonObject, kind: 'text' | 'call'): Promise<Message[]> {
    let result: StepResult;
    try {
      result = await this.ask('step', action);
    } catch (error) {
      const reason = this.flawIn(action, error) ?? this.raisedIn(error);
      if (reason === undefined) throw error;
      return told(kind === 'call' ? 'tool' : 'user', reason);
    }
    this.record(result);
    return messagesIn(result.observation, kind, this.chosen);
  }

  private record({ observation, reward, done }: StepResult): void {
    const breakdown = breakdownIn(observation);
    if (breakdown !== undefined)
      throw new Error(`${this.server.url} could not run a tool: ${this.server.quote(breakdown)}`);
    if (reward !== undefined && reward !== null) this.reward = (this.reward ?? 0) + Number(reward);
    // Before the end, many servers mean by `success` only that the action was carried out.
    const verdicts = [observation, observation.metadata].map((each) =>
      isJsonObject(each) && done ? each.success : undefined,
    );
    this.success = verdicts.find((verdict) => typeof verdict === 'boolean');
    this.done = done;
  }

  /** A server reports an illegal move and a bug of its own under one code, so only the user can say which it is. */
  private raisedIn(error: unknown): string | undefined {
    if (!(error instanceof Complaint) || error.details.code !== 'EXECUTION_ERROR') return undefined;
    if (this.env.stepErrors === 'mistake') return this.server.quote(error.details.message);
    throw new Error(`${error.message}. If that is how it refuses an illegal move, set env.stepErrors=mistake`);
  }

  /** What is wrong with the action. A server's own invalid observation comes back under the same code. */
  private flawIn(action: JsonObject, error: unknown): string | undefined {
    if (!(error instanceof Complaint) || error.details.code !== 'VALIDATION_ERROR') return undefined;
    const [first] = error.details.errors;
    if (!first) return this.server.quote(error.details.message);
    const { loc, msg } = first;
    const ours = loc.length === 0 || [...this.controls.fields, ...Object.keys(action)].includes(String(loc[0]));
    return ours ? this.server.quote(loc.length > 0 ? `"${loc.join('.')}": ${msg}` : msg) : undefined;
  }
}
