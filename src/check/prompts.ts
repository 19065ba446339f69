/** Whether what the model reads tells it what to do. */
import type { Environment, Message, Opening } from '../core/environment';
import { type Finding, type Play, type Played, play } from '../rollout/soundness';

/** Pairs of tasks whose solutions are swapped. */
const MAX_PAIRS = 50;
const QUOTED_LENGTH = 200;

function quoted({ seen }: Play): string {
  const [{ messages }]: Opening[] = JSON.parse(seen);
  const text = messages.at(-1)?.content ?? '';
  return JSON.stringify(text.length > QUOTED_LENGTH ? `${text.slice(0, QUOTED_LENGTH)}…` : text);
}

/** Solved tasks that read the same up to a turn in which their solutions part. */
function* partings(all: readonly Played[]): Generator<[Played, Played]> {
  /** A point in an episode, with the first task that came there and the action that it took. */
  type Point = { first: Played; action: string; next: Map<string, Point> };
  const openings = new Map<string, Point>();
  for (const played of all) {
    if (!played.solved?.outcome.success) continue;
    const seen: unknown[] = JSON.parse(played.solved.seen);
    let points = openings;
    for (let turn = 0; turn < seen.length - 1; turn++) {
      const [read, action] = [JSON.stringify(seen[turn]), JSON.stringify(played.solution[turn])];
      const point: Point = points.get(read) ?? { first: played, action, next: new Map() };
      points.set(read, point);
      if (point.action !== action) {
        yield [point.first, played];
        break;
      }
      points = point.next;
    }
  }
}

/** Two solutions may differ and both be right, so each is tried on the other's task. */
async function needTheirOwn(environment: Environment, [a, b]: [Played, Played]): Promise<boolean> {
  const passes = ({ task }: Played, solution: Message[]): Promise<boolean> =>
    play(environment, task, solution).then(
      ({ outcome }) => outcome.success,
      () => false,
    );
  return !(await passes(a, b.solution)) && !(await passes(b, a.solution));
}

export async function prompts(all: readonly Played[], environment: Environment): Promise<Finding> {
  const say = (status: Finding['status'], text: string): Finding => ({ name: 'prompts', status, text });
  const remedy = 'Put what decides the answer in the prompt, as in prompt: ({ task }) => task.question';
  let tried = 0;
  for (const pair of partings(all)) {
    if (++tried > MAX_PAIRS) break;
    if (!(await needTheirOwn(environment, pair))) continue;
    const [a, b] = pair;
    return say(
      'fail',
      `Tasks ${a.task.id} and ${b.task.id} need different solutions, but the model reads the same in both: ${quoted(a.solved as Play)}. ${remedy}, or have the solution find it with a tool.`,
    );
  }
  const openings = all.flatMap(({ idle }) => idle ?? []);
  if (openings.length === 0) return say('warn', 'No task could be played to its end.');
  const [first] = openings;
  if (openings.length > 1 && !all.some(({ solved }) => solved) && openings.every(({ seen }) => seen === first.seen))
    return say('warn', `All ${openings.length} tasks have the same prompt: ${quoted(first)}. ${remedy}.`);
  return say(
    'pass',
    `No two tasks were found to read the same and need different solutions. One reads ${quoted(first)}.`,
  );
}
