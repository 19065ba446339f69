/** A training step: its groups, and the episodes of one of them side by side. */
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { RunConfig } from '../../core/config';
import type { EpisodesEvent, Trace, Transcript } from '../../core/events';
import { METHODS } from '../../rl/registry';
import { Dots } from '../episode/dots';
import { Grade, Task, Turns, taskText, Verdict } from '../episode/episode';
import { signed, significant } from '../format';
import { Graph } from './graph';
import { advantagesByTurn } from './graph-layout';
import { Skills } from './skills';
import { type Colouring, ColouringChoice, Tokens } from './tokens';

type Traced = Transcript & { trace: Trace };

interface Props {
  event: EpisodesEvent;
  config: Pick<RunConfig, 'method' | 'stepCredit'>;
  /** Without one, episodes are shown as messages. */
  colouring?: Colouring;
  onColouring(colouring?: Colouring): void;
  onFork?(transcript: Transcript, turn: number): void;
}

const CREDITS: Record<RunConfig['stepCredit'], string> = {
  none: 'Where they differ, one and the same step is pushed both ways.',
  salt: 'SALT gives them all their mean, so a step is judged by everything that came of it.',
  gigpo: 'GiGPO adds to each how it fared against the other turns that began from the same observation.',
};

function groupsOf({ episodes }: EpisodesEvent): Traced[][] {
  const traced = episodes.filter((episode): episode is Traced => episode.trace !== undefined);
  const numbers = new Set(traced.map(({ trace }) => trace.group));
  return [...numbers].map((number) => traced.filter(({ trace }) => trace.group === number));
}

const teaches = (group: readonly Traced[]): boolean => group.some(({ trace }) => trace.advantages.some(Boolean));

function Advantage({
  group,
  index,
  method,
}: {
  group: Traced[];
  index: number;
  method: RunConfig['method'];
}): JSX.Element {
  const { reward, trace } = group[index];
  const advantage = trace.plainAdvantage ?? trace.advantages[0];
  const byTurn = advantagesByTurn(trace).map((value) => signed(value, 3));
  const rewards = group.map((episode) => episode.trace.reward);
  return (
    <p class="formula">
      <span class="hint">
        Reward {significant(reward)}
        {trace.reward !== reward && `, trained on as ${significant(trace.reward)}`}. Advantage:
      </span>
      <span>
        {METHODS[method].formula.filled(rewards, index, trace)} →{' '}
        <strong class={advantage > 0 ? 'passed' : advantage < 0 ? 'failed' : undefined}>{signed(advantage, 3)}</strong>
      </span>
      {byTurn.some((value) => value !== signed(advantage, 3)) && <span>By turn: {byTurn.join(', ')}</span>}
    </p>
  );
}

export function Groups({ event, config, colouring, onColouring, onFork }: Props): JSX.Element {
  const groups = groupsOf(event);
  const [chosen, choose] = useState(() => Math.max(0, groups.findIndex(teaches)));
  const group = groups[chosen];
  if (!group) return <p>No episode of this step could be graded.</p>;
  return (
    <>
      <fieldset class="card">
        <legend class="visually-hidden">The step’s groups</legend>
        <p class="hint">
          Each task was tried several times. Those attempts are a group. A full dot passed, and a ring failed.
        </p>
        <div class="groups">
          {groups.map((each, index) => (
            <button key={index} type="button" aria-pressed={index === chosen} onClick={() => choose(index)}>
              <span class="clipped">{taskText(each[0])}</span>
              <Dots passed={each.map(({ success }) => success)} />
              <span class="visually-hidden">
                {each.filter(({ success }) => success).length} of {each.length} passed
              </span>
            </button>
          ))}
        </div>
      </fieldset>
      {event.skills && <Skills skills={event.skills} />}
      <section class="card stack" aria-label="The chosen group">
        <Task transcript={group[0]} />
        <p>
          An episode’s <strong>advantage</strong> is {METHODS[config.method].formula.inWords}.{' '}
          {teaches(group)
            ? 'The update makes what it wrote likelier if that is positive, and less likely if it is negative.'
            : 'Here every advantage is zero, so this group teaches nothing.'}
        </p>
        <details open={config.stepCredit !== 'none'}>
          <summary>The group as a graph</summary>
          <p class="hint">
            A box is a turn that its episodes took alike, with a dot for each and their advantages there.{' '}
            {CREDITS[config.stepCredit]}
          </p>
          <Graph group={group} />
        </details>
        <ColouringChoice value={colouring} onChange={onColouring} scored={group[0].trace.updated !== undefined} />
        <div class="side-by-side">
          {group.map((episode, index) => (
            <article key={index} class="episode" aria-label={`Episode ${index + 1}`}>
              <div class="row spread">
                <strong>Episode {index + 1}</strong>
                <Verdict passed={episode.success} />
              </div>
              <Advantage group={group} index={index} method={config.method} />
              {colouring ? (
                <Tokens trace={episode.trace} vocabulary={event.vocabulary ?? {}} colouring={colouring} />
              ) : (
                <Turns transcript={episode} onFork={onFork && ((turn) => onFork(episode, turn))} />
              )}
              <Grade transcript={episode} />
            </article>
          ))}
        </div>
      </section>
    </>
  );
}
