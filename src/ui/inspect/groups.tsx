/** A training step: its groups, and the episodes of one of them side by side. */
import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { RunConfig } from '../../core/config';
import type { EpisodesEvent, Trace, Transcript } from '../../core/events';
import { METHODS } from '../../rl/registry';
import { Dots } from '../episode/dots';
import { Grade, Task, Turns, taskText, Verdict } from '../episode/episode';
import { Advantage } from './advantage';
import { Graph } from './graph';
import { Skills } from './skills';
import { type Colouring, ColouringChoice, Tokens } from './tokens';
import { surprisesIn } from './working';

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
  gigpo:
    'GiGPO adds to each how its return, discounted by 0.95 a turn, compares with those of the turns that began from the same observation.',
};

function groupsOf({ episodes }: EpisodesEvent): Traced[][] {
  const traced = episodes.filter((episode): episode is Traced => episode.trace !== undefined);
  const numbers = new Set(traced.map(({ trace }) => trace.group));
  return [...numbers].map((number) => traced.filter(({ trace }) => trace.group === number));
}

const teaches = (group: readonly Traced[]): boolean => group.some(({ trace }) => trace.advantages.some(Boolean));

function effectOf(group: readonly Traced[]): string {
  if (group[0].trace.refused)
    return 'Here no group of the step had rewards that differ, so the method refused them all and made no update.';
  if (!teaches(group)) return 'Here every advantage is zero, so this group teaches nothing.';
  return 'A positive advantage pushes the episode’s tokens up, and a negative one pushes them down. One update adds up the pushes of many episodes on the same weights, so a token can still move against its own advantage.';
}

export function Groups({ event, config, colouring, onColouring, onFork }: Props): JSX.Element {
  const groups = groupsOf(event);
  const [chosen, choose] = useState(() => Math.max(0, groups.findIndex(teaches)));
  const surprises = useMemo(() => surprisesIn(event.episodes.flatMap(({ trace }) => trace ?? [])), [event]);
  const group = groups[chosen];
  if (!group) return <p>No episode of this step could be graded.</p>;
  const traces = group.map(({ trace }) => trace);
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
          {traces.some(({ turnRewards }) => turnRewards) &&
            'Turns are paid for here, so at each turn the reward is what is still to come. '}
          {effectOf(group)}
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
              <Advantage group={traces} index={index} earned={episode.reward} config={config} surprises={surprises} />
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
