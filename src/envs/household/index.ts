/** Errands in a house, in the manner of ALFWorld: long episodes with one reward. */
import { derive } from '../../core/seed';
import { defineEnvironment, done, type Grade, mistake } from '../author';
import type { Builder } from '../descriptor';
import { fromDefinition } from '../from-definition';
import { type household, TURNS } from './descriptor';
import { act, type House, stillWanted, THINGS, wordsOf } from './house';
import { movesOf } from './searcher';
import { drawErrand, type Errand, HOME, houseFor, possibleRooms } from './tasks';

export { householdCorpus as corpus } from './corpus';

const TASKS = 2000;

const MOVES = `Bring the things that are asked for to the hall. You can carry one at a time. Write one move a turn, and nothing else:
seek THING ROOM: walk to a room and look for the thing.
take THING: pick up a thing that you see.
go ROOM: walk to a room, such as the laundry, the workshop or the hall.
wash THING: clean a dirty thing, in the laundry.
mend THING: repair a broken thing, in the workshop.
put THING: hand over a clean, whole thing, in the hall.`;

/** What the bundled model knows from pretraining, for the things of one errand. */
function explanation({ items }: House): string {
  const places = items.map(
    ({ thing }) => `The ${thing} is in one of these: ${possibleRooms(thing).toSorted().join(', ')}.`,
  );
  return [MOVES, ...places].join('\n');
}

interface State {
  house: House;
  /** Each `seek` that was allowed, as its words. */
  searches: string[];
}

const progressOf = (house: House): number =>
  house.items.length === 0 ? 0 : 1 - stillWanted(house).length / house.items.length;

function grade({ level }: Errand, { house, searches }: State): Grade {
  const progress = progressOf(house);
  const success = progress === 1;
  const firsts = house.items.flatMap(({ thing }) => {
    const first = searches.find((search) => search.startsWith(`seek ${thing} `));
    return first ? [Number(first.endsWith(` ${HOME[thing][0]}`))] : [];
  });
  return {
    reward: Number(success),
    success,
    progress,
    checks: house.items.map(({ thing, stage }) => ({
      name: `the ${thing} is in the hall`,
      passed: stage === 'delivered',
    })),
    metrics: {
      [`success/level_${level}`]: Number(success),
      'behaviour/usual_room_first': firsts.reduce((sum, hit) => sum + hit / firsts.length, 0),
      'behaviour/repeated_searches': searches.length - new Set(searches).size,
    },
  };
}

/** It follows the habits. Where that would take too many turns it is lucky, and goes straight to each thing. */
function solve(errand: Errand): string[] {
  const house = houseFor(errand);
  const moves = movesOf(house, (thing) => HOME[thing]);
  if (moves.length <= TURNS) return moves;
  return movesOf(house, (thing) => house.items.filter((item) => item.thing === thing).map(({ room }) => room));
}

export const build: Builder<typeof household> = ({ explainMoves }) =>
  fromDefinition(
    defineEnvironment<Errand, State>({
      tasks: Array.from({ length: TASKS }, (_, index) => drawErrand(HOME, derive(0, 'errand', index))),
      generate: (key) => drawErrand(HOME, key),
      state: (task) => ({ house: houseFor(task), searches: [] }),
      system: ({ state }) => (explainMoves ? explanation(state.house) : ''),
      prompt: ({ task }) => task.request,
      onText(move, { state: { house, searches } }) {
        if (house.items.length === 0)
          return done(`Ask for some of these, as in “bring mug key”: ${THINGS.join(', ')}.`);
        const { text, refused } = act(house, move);
        if (refused) return mistake(text);
        const words = wordsOf(move);
        if (words[0] === 'seek') searches.push(words.join(' '));
        return stillWanted(house).length === 0 ? done(text) : text;
      },
      progress: ({ state }) => progressOf(state.house),
      grade: ({ task, state }) => grade(task, state),
      solve,
    }),
  );
