/** What passes between the library's caller and the worker or process that does the work. */
import type { EvalEvent, RunEvent } from '../core/events';
import type { JsonObject } from '../core/json';
import type {
  AgentOptions,
  AgentSpec,
  EvaluateOptions,
  Message,
  OpenAiMessage,
  Reply,
  ReplyOptions,
  RunOptions,
  RunResult,
  TrainOptions,
  TrainResult,
  Watching,
} from './types';

export type Request<Options> = Omit<Options, keyof Watching>;

/** Names one request to an agent, in the events about it and to abort it. */
export interface Ticket {
  id: number;
  streams?: boolean;
}

export type ToolReply = Pick<Message, 'content' | 'isError'>;

/** A piece of text, a whole message, or a call that waits for its `answer`. */
export interface AgentEvent {
  event: 'agent';
  id: number;
  text?: string;
  message?: Message;
  call?: { name: string; args: JsonObject };
}

export type Reported = RunEvent | AgentEvent;

type Sent<Options> = Omit<Options, 'signal' | 'onText' | 'onMessage' | 'functions'>;

export interface AgentApi {
  spec(): Promise<AgentSpec>;
  reply(messages: (Message | OpenAiMessage)[], options: Sent<ReplyOptions>, ticket?: Ticket): Promise<Reply>;
  run(
    input: string | (Message | OpenAiMessage)[],
    options: Sent<RunOptions>,
    functions: string[],
    ticket: Ticket,
  ): Promise<RunResult>;
  answer(id: number, reply: ToolReply): Promise<void>;
  abort(id: number): Promise<void>;
}

export interface ServiceApi<Data> extends AgentApi {
  train(request: Request<TrainOptions<Data>>): Promise<TrainResult>;
  evaluate(request: Request<EvaluateOptions<Data>>): Promise<EvalEvent>;
  loadAgent(request: Request<AgentOptions<Data>>): Promise<void>;
  stop(): Promise<void>;
}

/** Sent beside Comlink's own messages, so that every event arrives before the result. */
export interface Report {
  reported: Reported;
}

/** What Node reads from its environment variables. A browser's worker gets it as its first call. */
export interface Access {
  /** For gated and private models. */
  hubToken?: string;
  /** A mirror of the Hugging Face Hub. */
  hubEndpoint?: string;
  /** For the setting `endpoint.url`. */
  endpointKey?: string;
}

/** The caller's end. Calls fail rather than hang once the other end is gone. */
export interface Channel<Data> {
  call<Result>(work: (service: ServiceApi<Data>) => Promise<Result>): Promise<Result>;
  close(): void;
}
