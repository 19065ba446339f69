import type { JSX } from 'preact';
import type { Turn } from '../../agent/exchange';
import type { ToolCall } from '../../core/environment';
import { TurnItem } from '../episode/episode';
import { Notice } from '../notice';
import type { Answer } from './conversation';

interface Props {
  answer: Answer;
  /** Whether its message is the one being answered. */
  live: boolean;
  /** The turn that it is writing, once it is its turn. */
  draft?: string;
}

/** The tool's name, and then each argument on a line of its own. */
function callText({ name, arguments: given }: ToolCall): string {
  if (typeof given === 'string') return `${name}\n${given}`;
  const lines = Object.entries(given).map(
    ([key, value]) => `${key}: ${typeof value === 'string' ? value : JSON.stringify(value)}`,
  );
  return [name, ...lines].join('\n');
}

function Items({ message }: { message: Turn }): JSX.Element {
  const { role, content, reasoning, malformed, text, toolCalls = [] } = message;
  if (role !== 'assistant') return <TurnItem message={message} />;
  const parts = [
    ...(reasoning ? [['Thinks', reasoning]] : []),
    ...(content || toolCalls.length === 0 ? [['Agent', malformed === undefined ? content : (text ?? content)]] : []),
    ...toolCalls.map((call) => ['Call', callText(call)]),
  ];
  return (
    <>
      {parts.map(([speaker, said], index) => (
        <TurnItem key={index} speaker={speaker} message={{ role, content: said }} />
      ))}
    </>
  );
}

export function AnswerColumn({ answer, live, draft }: Props): JSX.Element {
  const { title, messages, notices, ended, unfinished, error } = answer;
  const open = draft || unfinished;
  return (
    <article class="episode" aria-label={title} aria-busy={live && !ended}>
      <strong>{title}</strong>
      <ol class="turns">
        {messages.map((message, index) => (
          <Items key={index} message={message} />
        ))}
        {open && <TurnItem message={{ role: 'assistant', content: open }} />}
      </ol>
      {!ended && !live && <p class="hint">It was stopped before it had finished.</p>}
      {!ended && live && !draft && <p class="hint">{draft === undefined ? 'Waiting…' : 'Reading…'}</p>}
      {notices.map((notice) => (
        <Notice key={notice} kind="warning">
          {notice}
        </Notice>
      ))}
      {error && <Notice kind="error">{error}</Notice>}
    </article>
  );
}
