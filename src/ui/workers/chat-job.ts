import type { ChatRequest } from '../../agent/conversation';
import type { ModelRequest } from '../../agent/model';
import type { RunConfig } from '../../core/config';
import type { Platform } from '../../run/platform';

/** What Chat needs of a saved run, of a draft, or of the shipped agent. */
export interface ChatJob extends ChatRequest {
  platform: Platform;
  /** What loading a checkpoint takes. It may download. */
  checkpoints?(): Promise<{ config: RunConfig; store: NonNullable<ModelRequest['run']>['store'] }>;
}
