/** Where a message is written. The agent's worker lives for as long as this is on show, so give each agent its own key. */
import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { fileSize } from '../format';
import { Notice } from '../notice';
import { kept } from '../state/kept';
import { useAnswer } from '../state/use-answer';
import { useKept } from '../state/use-kept';
import type { ChatFacts } from '../workers/chat';
import { type ChatAgent, holdWorker, withWorker } from './agents';
import { type Activity, activityOf, logOf, send, stop } from './conversation';
import './chat.css';

interface Props {
  agent: ChatAgent;
  /** Whether it reads earlier messages, until the user says otherwise. */
  remembers: boolean;
  /** More controls. */
  children?: ComponentChildren;
}

function Status({ activity: { busy, progress, draft } }: { activity: Activity }): JSX.Element {
  const loading = progress && progress.done < progress.total ? progress : undefined;
  const phase = loading ? `Loading ${loading.detail}` : draft ? 'Answering…' : 'Preparing the model…';
  return (
    <div class="grow hint">
      <output>{busy && phase}</output> {loading && `${fileSize(loading.done)} of ${fileSize(loading.total)}`}
      {loading && <progress aria-label="Progress" value={loading.done} max={loading.total} />}
    </div>
  );
}

export function Composer({ agent, remembers, children }: Props): JSX.Element {
  const [typed, setTyped] = useKept(kept(`${agent.name}/typed`, ''));
  const [remember, setRemember] = useKept(kept(`${agent.name}/remember`, remembers));
  const [activity, log] = [activityOf(agent).get(), logOf(agent)];
  const [form, field] = [useRef<HTMLFormElement>(null), useRef<HTMLTextAreaElement>(null)];
  const { rounds } = log.get();
  useEffect(() => holdWorker(agent), []);
  // It is asked again with each message, in case a worker that failed has been replaced.
  const askFacts = (): Promise<ChatFacts> =>
    withWorker(agent, (connection) => connection.call((remote) => remote.facts()));
  const { value: facts, error } = useAnswer(rounds.length, askFacts, true);
  const answering = activity.busy === 'answering';
  // A new message pushes this down, and its answers with it.
  useEffect(() => {
    if (answering) form.current?.previousElementSibling?.scrollIntoView({ block: 'start' });
  }, [rounds.length]);

  const ask = (text: string): void => void send(agent, text, remember && facts?.takesFollowUps !== false);
  const submit = (event: Event): void => {
    event.preventDefault();
    if (answering || typed.trim() === '') return;
    ask(typed.trim());
    setTyped('');
  };
  /** For a button that is about to go. */
  const leaving = (act: () => unknown) => (): void => {
    act();
    field.current?.focus({ preventScroll: true });
  };
  const failure = activity.error ?? error;
  return (
    <form ref={form} class="card stack composer" aria-label="New message" onSubmit={submit}>
      {failure && <Notice kind="error">{failure}</Notice>}
      <label class="field">
        Your message
        <textarea
          ref={field}
          rows={2}
          dir="auto"
          enterkeyhint="send"
          value={typed}
          onInput={(event) => setTyped(event.currentTarget.value)}
          onKeyDown={(event) => event.key === 'Enter' && !event.shiftKey && !event.isComposing && submit(event)}
        />
      </label>
      <div class="row">
        <button type="submit" class="primary" aria-disabled={answering || typed.trim() === ''}>
          Send
        </button>
        {activity.busy && (
          <button type="button" onClick={leaving(() => stop(agent))}>
            Stop
          </button>
        )}
        {!answering && rounds.length > 0 && (
          <button type="button" onClick={leaving(() => log.set(undefined))}>
            New conversation
          </button>
        )}
        <Status activity={activity} />
      </div>
      {facts && facts.examples.length > 0 && (
        <ul class="examples" aria-label="Things to ask">
          {facts.examples.map((example) => (
            <li key={example}>
              <button type="button" dir="auto" aria-disabled={answering} onClick={() => answering || ask(example)}>
                {example}
              </button>
            </li>
          ))}
        </ul>
      )}
      <div class="row controls">
        {children}
        {facts?.takesFollowUps && (
          <label class="choice hint">
            <input type="checkbox" checked={remember} onChange={(event) => setRemember(event.currentTarget.checked)} />
            Let it read the earlier messages
          </label>
        )}
        {facts?.takesFollowUps === false && <p class="hint">This tiny model takes each message as a new task.</p>}
      </div>
    </form>
  );
}
