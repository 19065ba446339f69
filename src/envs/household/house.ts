/** The house and its rules. See docs/concepts/household.md. */

/** The rooms in which things are kept. */
export const STORES = [
  'attic',
  'bedroom',
  'study',
  'kitchen',
  'pantry',
  'cellar',
  'garage',
  'porch',
  'nursery',
  'library',
  'shed',
  'closet',
] as const;
export const ROOMS = [...STORES, 'laundry', 'workshop', 'hall'] as const;
export const THINGS = [
  'mug',
  'key',
  'book',
  'lamp',
  'hat',
  'pan',
  'clock',
  'vase',
  'boot',
  'bowl',
  'kite',
  'drum',
] as const;
export const REMEDIES = {
  dirty: { verb: 'wash', room: 'laundry' },
  broken: { verb: 'mend', room: 'workshop' },
} as const;

export type Room = (typeof ROOMS)[number];
export type Thing = (typeof THINGS)[number];
export type Flaw = keyof typeof REMEDIES;

export interface Item {
  thing: Thing;
  /** Where it lies, or lay before it was taken. */
  room: Room;
  flaw?: Flaw;
  stage: 'hidden' | 'found' | 'held' | 'delivered';
}

/** Only the things that were asked for are in it. */
export interface House {
  agent: Room;
  items: Item[];
}

export interface Observation {
  text: string;
  /** The move was refused, and changed nothing. */
  refused?: boolean;
}

export const wordsOf = (text: string): string[] => text.trim().toLowerCase().split(/\s+/);
export const isRoom = (word: string): word is Room => (ROOMS as readonly string[]).includes(word);
export const isThing = (word: string): word is Thing => (THINGS as readonly string[]).includes(word);
export const stillWanted = ({ items }: House): Item[] => items.filter(({ stage }) => stage !== 'delivered');
export const nameOf = ({ thing, flaw }: Item): string => (flaw ? `${flaw} ${thing}` : thing);
export const requestFor = (things: readonly { thing: Thing }[]): string =>
  ['bring', ...things.map(({ thing }) => thing)].join(' ');

const refuse = (text: string): Observation => ({ text, refused: true });
const heldIn = ({ items }: House): Item | undefined => items.find(({ stage }) => stage === 'held');

function go(house: House, room: Room): Observation {
  house.agent = room;
  const held = heldIn(house);
  return { text: held ? `${room} with ${held.thing}` : room };
}

function seek(house: House, item: Item, room: Room): Observation {
  if (item.stage === 'held') return refuse(`you have the ${item.thing}`);
  house.agent = room;
  if (item.room !== room) return { text: `no ${item.thing}` };
  item.stage = 'found';
  return { text: `see ${nameOf(item)}` };
}

function take(house: House, item: Item): Observation {
  if (heldIn(house)) return refuse('your hands are full');
  if (item.stage !== 'found' || item.room !== house.agent) return refuse(`you see no ${item.thing}`);
  item.stage = 'held';
  return { text: `have ${nameOf(item)}` };
}

function prepare(house: House, item: Item, flaw: Flaw): Observation {
  const { verb, room } = REMEDIES[flaw];
  if (item.stage !== 'held') return refuse(`you have no ${item.thing}`);
  if (item.flaw !== flaw) return refuse(`the ${item.thing} is not ${flaw}`);
  if (house.agent !== room) return refuse(`${verb} it in the ${room}`);
  item.flaw = undefined;
  return { text: `have ${item.thing}` };
}

function put(house: House, item: Item): Observation {
  if (item.stage !== 'held') return refuse(`you have no ${item.thing}`);
  if (item.flaw) return refuse(`the ${item.thing} is ${item.flaw}`);
  if (house.agent !== 'hall') return refuse('put it in the hall');
  item.stage = 'delivered';
  const left = stillWanted(house);
  return { text: left.length > 0 ? requestFor(left) : 'done' };
}

const HANDLINGS = new Map<string, (house: House, item: Item) => Observation>([
  ['take', take],
  ['wash', (house, item) => prepare(house, item, 'dirty')],
  ['mend', (house, item) => prepare(house, item, 'broken')],
  ['put', put],
]);

/** Makes one move, which changes `house`. */
export function act(house: House, move: string): Observation {
  const [verb, ...words] = wordsOf(move);
  const handle = HANDLINGS.get(verb);
  if (verb === 'go' && words.length === 1) return isRoom(words[0]) ? go(house, words[0]) : refuse('no such room');
  if (verb === 'seek' ? words.length !== 2 : !handle || words.length !== 1) return refuse('no such move');
  const item = stillWanted(house).find(({ thing }) => thing === words[0]);
  if (!item) return refuse('that is not wanted');
  if (handle) return handle(house, item);
  return isRoom(words[1]) ? seek(house, item, words[1]) : refuse('no such room');
}
