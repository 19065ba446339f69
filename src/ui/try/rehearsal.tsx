/** One task: the episode so far, a turn to write, and the agent to hand over to. */
import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Agent, PlayResult } from '../../check/stage';
import { messageOf } from '../../core/errors';
import { turnTexts } from '../../core/events';
import { CLOSING, queryIn, queryTurn } from '../../envs/sql/turns';
import { Grade, Turns, taskText, Verdict } from '../episode/episode';
import { Picture } from '../episode/picture';
import { significant } from '../format';
import { Notice } from '../notice';
import { Select } from '../select';
import { kept as keptState } from '../state/kept';
import type { Fork } from '../state/page-state';
import { useKept } from '../state/use-kept';
import type { StageConnection } from '../workers/workers';
import { Help } from './help';
import { seeThrough } from './moves';
import { QueryHelp } from './query-help';
import { type Entry, TurnEditor } from './turn-editor';

interface Props {
  /** Under which its state is kept. */
  name: string;
  /** An episode that was played on another version of the job is not shown. */
  version: number;
  stage: StageConnection;
  task: string;
  text?: string;
  fork?: Fork;
  checkpoints: readonly number[];
  /** Playing may download a model, so a fork waits for a click. */
  downloads: boolean;
  /** In the `sql` job, a person writes bare queries. */
  queries: boolean;
  /** Its name, by which its world is drawn. */
  environment?: string;
}

interface Played extends PlayResult {
  /** Who wrote each of the turns that were given. */
  speakers: string[];
  /** Who wrote the turns after those. */
  author: string;
  version: number;
}

interface Move {
  kept: string[];
  /** A person's turn after those. */
  added?: Entry;
  agent?: Agent;
  /** The turn to leave in the editor. */
  next?: string;
}

const TEMPERATURES = [
  ['0', 'Its likeliest tokens'],
  ['1', 'A random sample'],
] as const;

const agentAt = (step?: number): string => (step === undefined ? 'Agent, untrained' : `Agent, step ${step}`);

export function Rehearsal({
  name,
  version,
  stage,
  task,
  text,
  fork,
  checkpoints,
  downloads,
  queries,
  environment,
}: Props): JSX.Element {
  const typed = keptState<Entry>(`${name}/entry`, { text: fork?.action ?? '', isQuery: queries && !fork });
  const [last, setPlayed] = useKept(keptState<Played | undefined>(`${name}/played`, undefined));
  const played = last?.version === version ? last : undefined;
  const [entry, setEntry] = useKept(typed);
  const [busy, setBusy] = useKept(keptState(`${name}/busy`, false, 'page'));
  const [error, setError] = useKept(keptState<string | undefined>(`${name}/error`, undefined, 'page'));
  const [wanted, setWanted] = useKept(keptState(`${name}/checkpoint`, fork?.step ?? Number.POSITIVE_INFINITY));
  const [temperature, setTemperature] = useKept(keptState(`${name}/temperature`, '0'));
  const [draw, setDraw] = useKept(keptState(`${name}/draw`, 0));
  const [editor, goOn] = [useRef<HTMLTextAreaElement>(null), useRef<HTMLButtonElement>(null)];
  const [waiting, setWaiting] = useState(fork !== undefined && downloads && !played && !busy);
  // A run keeps only some of its checkpoints.
  const step = checkpoints.findLast((kept) => kept <= wanted);
  const turns = played ? turnTexts(played.transcript) : [];
  const authors = turns.map((_, turn) => played?.speakers[turn] ?? (played as Played).author);

  async function turnOf({ text, isQuery }: Entry): Promise<string> {
    return isQuery ? stage.call((remote) => remote.write(task, queryTurn(text))) : text;
  }
  async function entryOf(turn?: string): Promise<Entry> {
    if (turn === undefined) return { text: '', isQuery: entry.isQuery };
    const query = queries ? queryIn(await stage.call((remote) => remote.read(task, turn))) : undefined;
    return { text: query ?? turn, isQuery: query !== undefined };
  }
  const play = (move: Move): Promise<void> => seeThrough(playOut(move));
  async function playOut({ kept, added, agent, next }: Move): Promise<void> {
    if (busy) return;
    setBusy(true);
    setError(undefined);
    const [earlier, spoke] = played ? [turns, authors] : [fork?.turns ?? [], []];
    try {
      const given = added ? [...kept, await turnOf(added)] : kept;
      const speakers = given.map((text, turn) =>
        text === earlier[turn] ? (spoke[turn] ?? agentAt(fork?.step)) : 'You',
      );
      const nextEntry = await entryOf(next);
      const result = await stage.call((remote) =>
        remote.play({ task, turns: given, agent, forkOf: fork?.place, step }),
      );
      setPlayed({ ...result, speakers, author: agentAt(agent?.step), version });
      if (typed.get().text === entry.text) setEntry(nextEntry); // what was typed meanwhile stays
    } catch (failure) {
      setError(messageOf(failure));
    }
    setBusy(false);
  }
  useEffect(() => {
    if (fork && !waiting && !played) play({ kept: fork.turns, next: fork.action }).then(() => editor.current?.focus());
  }, [waiting]);
  // The editor, which had the focus, goes when the episode ends.
  useEffect(() => {
    if (played?.over) goOn.current?.focus();
  }, [played?.over]);

  const written = entry.text.trim() === '' ? undefined : entry;
  const handOver = (): Promise<void> => {
    // If the given turns ended the episode by themselves, the agent starts afresh.
    const again = played && played.speakers.length < turns.length ? turns.slice(0, played.speakers.length) : [];
    const agent = { step, temperature: Number(temperature), draw };
    setDraw(draw + 1);
    return play(played?.over ? { kept: again, agent } : { kept: turns, added: written, agent });
  };
  const finish = (): void => {
    if (written) setError('What you wrote has not been sent. Send it or delete it, and then finish.');
    else play({ kept: turns, added: { text: CLOSING, isQuery: false } });
  };
  const forkAt = (turn: number): Promise<void> =>
    play({ kept: turns.slice(0, turn), next: turns[turn] }).then(() => editor.current?.focus());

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
        {played?.diverged && (
          <Notice kind="warning">
            The environment did not repeat what the run recorded, so the part before the fork differs from the episode
            in Inspect. It may depend on chance, or have changed since.
          </Notice>
        )}
        {played && <Turns transcript={played.transcript} speakers={authors} onFork={forkAt} />}
        {played && (
          <Picture environment={environment} episodes={[{ title: 'This episode', transcript: played.transcript }]} />
        )}
        {played?.cut && (
          <p class="hint">
            A reply here is too long for the agent, which reads only its beginning (rollout.maxReplyTokens and
            rollout.maxTokens).
          </p>
        )}
        <output class="row">
          {busy && <span class="hint">Playing…</span>}
          {!busy && played?.over && (
            <>
              <Verdict passed={played.transcript.success} /> Reward {significant(played.transcript.reward)}
            </>
          )}
        </output>
        {played?.over && <Grade transcript={played.transcript} />}
        {played?.printed && (
          <section aria-label="The environment’s console">
            <p class="eyebrow">The environment’s console</p>
            <pre class="printed">{played.printed}</pre>
          </section>
        )}
        {error && <Notice kind="error">{error}</Notice>}
        {!played?.over && (
          <TurnEditor
            entry={entry}
            queries={queries}
            busy={busy}
            field={editor}
            onChange={setEntry}
            onSend={() => play({ kept: turns, added: entry })}
            onFinish={finish}
          />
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
            <button type="button" aria-disabled={busy} onClick={() => play({ kept: [] })}>
              Start over
            </button>
          )}
        </div>
      </section>
      {queries ? (
        <QueryHelp stage={stage} task={task} onUse={(query) => setEntry({ text: query, isQuery: true })} />
      ) : (
        <Help stage={stage} task={task} onUse={(turn) => setEntry({ text: turn, isQuery: false })} />
      )}
    </div>
  );
}
