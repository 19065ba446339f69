import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Message } from '../../core/environment';
import type { Transcript } from '../../core/events';
import { significant } from '../format';

const SPEAKERS: Record<Message['role'], string> = { system: 'System', user: 'User', assistant: 'Model', tool: 'Tool' };
const ENDINGS: Record<string, string> = {
  turns: 'It used up its turns (rollout.maxTurns).',
  context: 'It filled the context (rollout.maxTokens).',
};

function Verdict({ passed }: { passed: boolean }): JSX.Element {
  return <span class={passed ? 'verdict passed' : 'verdict'}>{passed ? '✓ Passed' : '✕ Failed'}</span>;
}

function Body({ transcript: { task, messages, checks, stop } }: { transcript: Transcript }): JSX.Element {
  return (
    <div class="episode-body">
      <ol class="messages">
        {messages.map(({ role, content, isError }, index) => (
          <li key={index} class={role}>
            <span class="hint">{isError ? 'Error' : SPEAKERS[role]}</span>
            <p dir="auto">{content}</p>
          </li>
        ))}
      </ol>
      <ul class="checks">
        {checks.map(({ name, passed, reason }) => (
          <li key={name}>
            <Verdict passed={passed} />
            <p>
              <strong>{name}</strong> {reason}
            </p>
          </li>
        ))}
      </ul>
      <p class="hint">
        Task {task}. {ENDINGS[stop]}
      </p>
    </div>
  );
}

export function Episode({ transcript, onOpen }: { transcript: Transcript; onOpen(): void }): JSX.Element {
  const [open, setOpen] = useState(false);
  const { task, messages, success, reward } = transcript;
  return (
    <details
      class="episode"
      onToggle={({ currentTarget }) => {
        setOpen(currentTarget.open);
        if (currentTarget.open) onOpen();
      }}
    >
      <summary>
        <Verdict passed={success} />
        <span class="task" dir="auto">
          {messages.find(({ role }) => role === 'user')?.content ?? task}
        </span>
        <span class="hint">reward {significant(reward)}</span>
      </summary>
      {open && <Body transcript={transcript} />}
    </details>
  );
}
