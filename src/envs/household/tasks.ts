/** A household's habits, and the errands that are drawn from them. */
import { derive, shuffled, uniformStream } from '../../core/seed';
import { type Flaw, type House, isThing, type Room, requestFor, STORES, THINGS, type Thing } from './house';

/** For each thing, the rooms in which it is ever left, the likeliest first. */
export type Habits = Record<Thing, Room[]>;

export type Errand = {
  request: string;
  level: number;
  things: { thing: Thing; room: Room; flaw?: Flaw }[];
};

/** How often a thing is within the first one, two and three of its rooms. */
const WITHIN = [0.65, 0.9, 1];
/** A thing takes four turns, a flaw two more, and each room searched in vain one. */
const LEVELS = [
  { things: 2, flaws: 1 },
  { things: 2, flaws: 2 },
  { things: 3, flaws: 1 },
];

/** Counts along the stores from the thing's own place in its list, so that every store is used equally. */
const storesAt = (thing: Thing, offsets: readonly number[]): Room[] =>
  offsets.map((offset) => STORES[(THINGS.indexOf(thing) + offset) % STORES.length]);

const habitsBy = (roomsOf: (thing: Thing) => Room[]): Habits =>
  Object.fromEntries(THINGS.map((thing) => [thing, roomsOf(thing)])) as Habits;

/**
 * The eight rooms in which a thing may be, in any house. If all things had the same, a pretrained model would have no
 * use for which thing it seeks, and would keep too little of that for RL to build on.
 */
export const possibleRooms = (thing: Thing): Room[] => storesAt(thing, [2, 4, 5, 6, 8, 9, 10, 11]);

/** The habits of the house that RL trains in. */
export const HOME = habitsBy((thing) => storesAt(thing, [5, 10, 2]));

export function drawHabits(key: number): Habits {
  return habitsBy((thing) => shuffled(possibleRooms(thing), derive(key, thing)).slice(0, WITHIN.length));
}

export function drawErrand(habits: Habits, key: number): Errand {
  const random = uniformStream(key);
  const level = Math.floor(random() * LEVELS.length);
  const wanted = shuffled(THINGS, derive(key, 'things')).slice(0, LEVELS[level].things);
  const flawed = shuffled(wanted, derive(key, 'flaws')).slice(0, LEVELS[level].flaws);
  const things = wanted.map((thing): Errand['things'][number] => {
    const luck = random();
    const room = habits[thing][WITHIN.findIndex((share) => luck < share)];
    return flawed.includes(thing) ? { thing, room, flaw: random() < 0.5 ? 'dirty' : 'broken' } : { thing, room };
  });
  return { request: requestFor(things), level: level + 1, things };
}

/** The request decides what is wanted, since in a chat it is the user's. A thing that the errand lacks is in its usual room. */
export function houseFor({ request, things }: Errand): House {
  const words: string[] = request.toLowerCase().match(/[a-z]+/g) ?? [];
  const wanted = new Set(words.filter(isThing));
  return {
    agent: 'hall',
    items: [...wanted].map((thing) => ({
      ...(things.find((each) => each.thing === thing) ?? { thing, room: HOME[thing][0] }),
      stage: 'hidden',
    })),
  };
}
