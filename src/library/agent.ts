/** An agent on the working side of the library. Its caller is heard and reached only through messages. */
import type { Turn } from '../agent/exchange';
import { type Functions, workWith } from '../agent/functions';
import type { AgentModel, TurnOptions } from '../agent/model';
import type { AgentSpec } from '../agent/spec';
import type { RunEvent } from '../core/events';
import { readRequest, readRunRequest } from './conversation';
import type { AgentApi, AgentEvent, Ticket, ToolReply } from './protocol';
import type { Message } from './types';

/** The text as it was written is left out, so that a message can be given back as it is. */
const plain = ({ text: _, ...message }: Turn): Message => message;

export function agentApi(
  loaded: () => { model: AgentModel; spec(): Promise<AgentSpec> },
  report: (event: RunEvent | AgentEvent) => void,
): AgentApi {
  const underWay = new Map<number, { stopping: AbortController; hear?(reply: ToolReply): void }>();
  const noted = new Set<string>();

  const noteFor = (method: string) => (text: string) => {
    const message = `In agent.${method}, ${text}.`;
    if (!noted.has(message)) report({ event: 'warning', step: 0, code: 'unused-data', message });
    noted.add(message);
  };

  async function served<Result>(
    { id, streams }: Ticket = { id: 0 },
    work: (options: Pick<TurnOptions, 'signal' | 'onText'>) => Promise<Result>,
  ): Promise<Result> {
    const stopping = new AbortController();
    underWay.set(id, { stopping });
    const onText = streams ? (text: string): void => report({ event: 'agent', id, text }) : undefined;
    return work({ signal: stopping.signal, onText }).finally(() => underWay.delete(id));
  }

  function callerOf(id: number): Functions['call'] {
    return (name, args) =>
      new Promise((resolve, reject) => {
        const request = underWay.get(id);
        if (!request || request.stopping.signal.aborted) return reject(request?.stopping.signal.reason);
        request.hear = resolve;
        request.stopping.signal.addEventListener('abort', reject);
        report({ event: 'agent', id, call: { name, args } });
      });
  }

  return {
    spec: () => loaded().spec(),

    reply: (given, options, ticket) =>
      served(ticket, async (following) => {
        const note = noteFor('reply');
        const { messages, tools, ...sampling } = readRequest(given, options, note);
        const { message, stop } = await loaded().model.complete(messages, tools, { ...sampling, ...following, note });
        return { ...message, role: 'assistant', truncated: stop === 'length' };
      }),

    run: (given, options, names, ticket) =>
      served(ticket, async (following) => {
        const [{ id }, note] = [ticket, noteFor('run')];
        const { messages, tools, maxTurns, ...sampling } = readRunRequest(given, options, note);
        const job = await loaded().spec();
        const limits = { ...job.limits, maxTurns: maxTurns ?? job.limits.maxTurns };
        const spec = { ...job, tools: tools ?? job.tools, limits };
        const onMessage = (message: Turn): void => report({ event: 'agent', id, message: plain(message) });
        const heard = { ...sampling, ...following, onMessage, note };
        const result = await workWith(loaded().model, spec, messages, { names, call: callerOf(id) }, heard);
        return { ...result, messages: result.messages.map(plain) };
      }),

    answer: async (id, reply) => underWay.get(id)?.hear?.(reply),
    abort: async (id) => underWay.get(id)?.stopping.abort(),
  };
}
