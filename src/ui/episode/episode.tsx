/** One episode, in the parts that every view shows it by. */
import type { ComponentChildren, JSX } from 'preact';
import type { EpisodePlace } from '../../check/fork';
import type { Message } from '../../core/environment';
import { type Transcript, turnTexts } from '../../core/events';
import type { Fork } from '../state/page-state';
import { ResultTable } from './result-table';
import { rowsIn } from './rows-in';

const ENDINGS = new Map([
  ['turns', 'It used up its turns (rollout.maxTurns).'],
  ['context', 'It filled the context (rollout.maxTokens).'],
]);

export function Verdict({ passed }: { passed: boolean }): JSX.Element {
  return <span class={passed ? 'verdict passed' : 'verdict failed'}>{passed ? '✓ Passed' : '✕ Failed'}</span>;
}

export function taskText({ messages, task }: Transcript): string {
  return messages.find(({ role }) => role === 'user')?.content ?? task;
}

export function forkAt(transcript: Transcript, turn: number, place: EpisodePlace): Fork {
  const turns = turnTexts(transcript);
  // A step's rollouts were written by the weights of the step before.
  const step = place.split === 'train' ? place.step - 1 : place.step;
  return { task: transcript.task, place, turns: turns.slice(0, turn), action: turns[turn], step };
}

interface TurnItemProps {
  message: Message;
  /** Who took the turn. A reply is always a tool's. */
  speaker?: string;
  /** Shown beside the speaker. */
  children?: ComponentChildren;
}

/** A turn or a reply, in a list of the class `turns`. */
export function TurnItem({ message, speaker = 'Agent', children }: TurnItemProps): JSX.Element {
  const { role, content, isError } = message;
  const [kind, label] =
    role === 'assistant' ? ['action', speaker] : isError ? ['reply error', 'Error'] : ['reply', 'Tool'];
  const result = rowsIn(message);
  return (
    <li class={kind}>
      <div class="speaker">
        {label}
        {children}
      </div>
      {result ? <ResultTable result={result} /> : <p dir="auto">{content}</p>}
    </li>
  );
}

interface TurnsProps {
  transcript: Transcript;
  /** Who took each turn, where it was not the agent. */
  speakers?: readonly string[];
  onFork?(turn: number): void;
}

/** All that follows the task. */
export function Turns({ transcript, speakers = [], onFork }: TurnsProps): JSX.Element {
  const { messages } = transcript;
  const first = messages.findIndex(({ role }) => role === 'assistant');
  let turns = 0;
  const line = (message: Message, index: number): JSX.Element => {
    if (message.role !== 'assistant') return <TurnItem key={index} message={message} />;
    const turn = turns++;
    return (
      <TurnItem key={index} message={message} speaker={speakers[turn]}>
        {onFork && (
          <button type="button" class="link" aria-label={`Fork at turn ${turn + 1}`} onClick={() => onFork(turn)}>
            Fork
          </button>
        )}
      </TurnItem>
    );
  };
  return (
    <>
      <Preamble transcript={transcript} />
      <ol class="turns">{(first < 0 ? [] : messages.slice(first)).map(line)}</ol>
    </>
  );
}

export function Grade({ transcript: { checks, changes, stop } }: { transcript: Transcript }): JSX.Element {
  return (
    <div class="grade">
      <ul class="checks">
        {checks.map(({ name, passed, reason }, index) => (
          <li key={index} class={passed ? 'passed' : 'failed'}>
            <span role="img" aria-label={passed ? 'Passed:' : 'Failed:'}>
              {passed ? '✓' : '✕'}
            </span>
            <p dir="auto">
              {name}
              {reason && <span class="hint">: {reason}</span>}
            </p>
          </li>
        ))}
      </ul>
      {ENDINGS.has(stop) && <p class="hint">{ENDINGS.get(stop)}</p>}
      {changes?.length === 0 && <p class="hint">It changed nothing in the world.</p>}
      {changes && changes.length > 0 && (
        <details class="changes">
          <summary>Changes to the world: {changes.length}</summary>
          <ul>
            {changes.map((change, index) => (
              <li key={index}>{change}</li>
            ))}
          </ul>
        </details>
      )}
    </div>
  );
}

/** What came before the task: instructions, or the skills that it was given. */
function Preamble({ transcript: { messages } }: { transcript: Transcript }): JSX.Element | null {
  const text = messages.flatMap(({ role, content }) => (role === 'system' ? content : [])).join('\n');
  return text === '' ? null : (
    <details class="changes">
      <summary>What it was given first</summary>
      <ul>
        <li>{text}</li>
      </ul>
    </details>
  );
}

export function Task({ transcript }: { transcript: Transcript }): JSX.Element {
  return (
    <p class="task" dir="auto">
      {taskText(transcript)}
    </p>
  );
}

export function Episode({ title, ...props }: TurnsProps & { title: string }): JSX.Element {
  return (
    <article class="episode" aria-label={title}>
      <div class="row spread">
        <strong>{title}</strong>
        <Verdict passed={props.transcript.success} />
      </div>
      <Turns {...props} />
      <Grade transcript={props.transcript} />
    </article>
  );
}
