/** One task: the episode so far, a turn to write, and the agent to hand over to. */
import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { messageOf } from '../../core/errors';
import type { StageConnection } from '../../host/browser/workers';
import type { Agent, Performance } from '../../host/stage';
import { Grade, Turns, taskText, turnsOf, Verdict } from '../episode/episode';
import { significant } from '../format';
import { Notice } from '../notice';
import { Select } from '../select';
import type { Fork } from '../state/page-state';
import { Help } from './help';

interface Props {
  stage: StageConnection;
  task: string;
  text?: string;
  fork?: Fork;
  checkpoints: readonly number[];
  /** Playing may download a model, so a fork waits for a click. */
  downloads: boolean;
}

interface Played extends Performance {
  /** Who wrote each of the turns that were given. */
  speakers: string[];
}

const TEMPERATURES = [
  ['0', 'Its likeliest tokens'],
  ['1', 'A random sample'],
] as const;

export function Rehearsal({ stage, task, text, fork, checkpoints, downloads }: Props): JSX.Element {
  const [played, setPlayed] = useState<Played>();
  const [action, setAction] = useState(fork?.action ?? '');
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<string>();
  const [wanted, setWanted] = useState(fork?.step ?? Number.POSITIVE_INFINITY);
  const [temperature, setTemperature] = useState('0');
  const [editor, draws] = [useRef<HTMLTextAreaElement>(null), useRef(0)];
  const goOn = useRef<HTMLButtonElement>(null);
  const [waiting, setWaiting] = useState(fork !== undefined && downloads);
  // A run keeps only some of its checkpoints.
  const step = checkpoints.findLast((kept) => kept <= wanted);
  const turns = played ? turnsOf(played.transcript) : [];

  async function play(given: string[], nextAction: string, agent?: Agent): Promise<void> {
    if (busy) return;
    setBusy(true);
    setError(undefined);
    const [earlier, spoke] = played ? [turns, played.speakers] : [fork?.turns ?? [], []];
    const speakers = given.map((text, turn) => (text === earlier[turn] ? (spoke[turn] ?? 'Agent') : 'You'));
    try {
      setPlayed({ ...(await stage.call((remote) => remote.play({ task, turns: given, agent }))), speakers });
      setAction((now) => (now === action ? nextAction : now)); // what was typed meanwhile stays
    } catch (failure) {
      setError(messageOf(failure));
    }
    setBusy(false);
  }
  useEffect(() => {
    if (fork && !waiting) play(fork.turns, fork.action).then(() => editor.current?.focus());
  }, [waiting]);
  // The editor, which had the focus, goes when the episode ends.
  useEffect(() => {
    if (played?.over) goOn.current?.focus();
  }, [played?.over]);

  const written = action.trim() === '' ? [] : [action];
  const send = (event: Event): void => {
    event.preventDefault();
    if (written.length > 0) play([...turns, action], '');
  };
  const handOver = (): Promise<void> => {
    // If the given turns ended the episode by themselves, the agent starts afresh.
    const again = played && played.speakers.length < turns.length ? turns.slice(0, played.speakers.length) : [];
    const given = played?.over ? again : [...turns, ...written];
    return play(given, '', { step, temperature: Number(temperature), draw: draws.current++ });
  };
  const forkAt = (turn: number): Promise<void> =>
    play(turns.slice(0, turn), turns[turn]).then(() => editor.current?.focus());

  if (waiting) {
    return (
      <div>
        <button type="button" class="primary" onClick={() => setWaiting(false)}>
          Replay the episode up to the fork
        </button>
      </div>
    );
  }
  return (
    <div class="split">
      <section class="card stack" aria-label="The episode" aria-busy={busy}>
        <p class="task" dir="auto">
          {played ? taskText(played.transcript) : text}
        </p>
        {played && <Turns transcript={played.transcript} speakers={played.speakers} onFork={forkAt} />}
        <output class="row">
          {busy && <span class="hint">Playing…</span>}
          {!busy && played?.over && (
            <>
              <Verdict passed={played.transcript.success} /> Reward {significant(played.transcript.reward)}
            </>
          )}
        </output>
        {played?.over && <Grade transcript={played.transcript} />}
        {error && <Notice kind="error">{error}</Notice>}
        {!played?.over && (
          <form class="stack" onSubmit={send}>
            <label class="field">
              Your turn
              <textarea
                ref={editor}
                rows={4}
                value={action}
                autocapitalize="off"
                spellcheck={false}
                onInput={(event) => setAction(event.currentTarget.value)}
                onKeyDown={(event) => event.key === 'Enter' && (event.ctrlKey || event.metaKey) && send(event)}
              />
            </label>
            <div class="row">
              <button type="submit" aria-disabled={busy || written.length === 0}>
                Send
              </button>
              <span class="hint">or Ctrl+Enter</span>
            </div>
          </form>
        )}
        <div class="row controls ruled">
          {step !== undefined && (
            <Select
              label="Agent"
              value={String(step)}
              options={checkpoints.map((kept) => [String(kept), `Checkpoint of step ${kept}`])}
              onChange={(value) => setWanted(Number(value))}
            />
          )}
          <Select label="It writes" value={temperature} options={TEMPERATURES} onChange={setTemperature} />
          <button ref={goOn} type="button" class="primary" aria-disabled={busy} onClick={handOver}>
            {played?.over ? 'Let the agent try again' : 'Let the agent go on'}
          </button>
          {turns.length > 0 && (
            <button type="button" aria-disabled={busy} onClick={() => play([], '')}>
              Start over
            </button>
          )}
        </div>
      </section>
      <Help stage={stage} task={task} onUse={setAction} />
    </div>
  );
}
