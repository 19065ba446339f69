/** An agent on the caller's side. Her functions and listeners run here, and the model elsewhere. */
import { InputError, messageOf } from '../core/errors';
import type { AgentEvent, Channel, ServiceApi, Ticket, ToolReply } from './protocol';
import type { Agent, RunOptions } from './types';

type Own = Pick<RunOptions, 'signal' | 'onText' | 'onMessage' | 'functions'>;

/** What a function throws is most often the model's mistake, such as a bad query, so the model reads it. */
async function replyOf(work: () => unknown): Promise<ToolReply> {
  let value: unknown;
  try {
    value = await work();
  } catch (error) {
    return { content: `Error: ${messageOf(error)}`, isError: true };
  }
  const digits = (_: string, part: unknown): unknown => (typeof part === 'bigint' ? String(part) : part);
  return { content: typeof value === 'string' ? value : (JSON.stringify(value, digits) ?? '') };
}

/** `listeners` is where the channel's owner delivers each request's events. */
export function agentOn<Data>(channel: Channel<Data>, listeners: Map<number, (event: AgentEvent) => void>): Agent {
  let requests = 0;
  // A dead channel fails the request itself.
  const tell = (work: (service: ServiceApi<Data>) => Promise<void>): void => void channel.call(work).catch(() => {});

  async function followed<Result>(
    { signal: given, onText, onMessage, functions = {} }: Own,
    work: (service: ServiceApi<Data>, ticket: Ticket) => Promise<Result>,
  ): Promise<Result> {
    given?.throwIfAborted();
    const id = ++requests;
    const failed = new AbortController();
    const signal = AbortSignal.any([failed.signal, ...(given ? [given] : [])]);
    async function hear({ text, message, call }: AgentEvent): Promise<void> {
      if (text !== undefined) onText?.(text);
      if (message) onMessage?.(message);
      if (!call) return;
      const reply = await replyOf(() => functions[call.name](call.args, { signal }));
      tell((service) => service.answer(id, reply));
    }
    listeners.set(id, (event) => {
      if (!signal.aborted) hear(event).catch((error) => failed.abort(error));
    });
    const stop = (): void => tell((service) => service.abort(id));
    signal.addEventListener('abort', stop);
    try {
      const result = await channel.call((service) => work(service, { id, streams: onText !== undefined }));
      signal.throwIfAborted();
      return result;
    } catch (error) {
      throw signal.aborted ? signal.reason : error;
    } finally {
      signal.removeEventListener('abort', stop);
      listeners.delete(id);
    }
  }

  return {
    spec: () => channel.call((service) => service.spec()),
    reply: async (messages, { signal, onText, ...options } = {}) =>
      followed({ signal, onText }, (service, ticket) => service.reply(messages, options, ticket)),
    async run(input, { signal, onText, onMessage, functions = {}, ...options } = {}) {
      const names = Object.keys(functions);
      const wrong = names.find((name) => typeof functions[name] !== 'function');
      if (wrong !== undefined) throw new InputError(`options.functions.${wrong} must be a function.`);
      if (Object.values(options.tools ?? {}).some((tool) => typeof tool === 'function'))
        throw new InputError('options.tools holds schemas. Pass the functions that run them as options.functions.');
      return followed({ signal, onText, onMessage, functions }, (service, ticket) =>
        service.run(input, options, names, ticket),
      );
    },
    close: () => channel.close(),
  };
}
