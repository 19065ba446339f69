/** What passes between the library's caller and the worker or process that does the work. */
import type { EvalEvent, RunEvent } from '../core/events';
import type {
  AgentOptions,
  EvaluateOptions,
  Message,
  OpenAiMessage,
  Reply,
  ReplyOptions,
  TrainOptions,
  TrainResult,
  Watching,
} from './types';

export type Request<Options> = Omit<Options, keyof Watching>;

export interface ServiceApi<Data> {
  train(request: Request<TrainOptions<Data>>): Promise<TrainResult>;
  evaluate(request: Request<EvaluateOptions<Data>>): Promise<EvalEvent>;
  loadAgent(request: Request<AgentOptions>): Promise<void>;
  reply(messages: (Message | OpenAiMessage)[], options: ReplyOptions): Promise<Reply>;
  stop(): Promise<void>;
}

/** Sent beside Comlink's own messages, so that every event arrives before the result. */
export interface Report {
  reported: RunEvent;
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
