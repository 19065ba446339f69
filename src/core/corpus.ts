/** What a bundled model is pretrained on. */
import type { Message, ToolSchema } from './environment';

/** A whole episode, played by a scripted demonstrator against the real environment. It ends on the assistant's turn. */
export interface Conversation {
  messages: Message[];
  tools?: ToolSchema[];
}

/** An endless supply: the key alone decides the conversation. */
export type Corpus = (key: number) => Promise<Conversation>;
