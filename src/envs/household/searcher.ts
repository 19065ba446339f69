/** A scripted player. It never breaks a rule, so all that sets one apart from another is where it looks. */
import { type House, REMEDIES, type Room, type Thing } from './house';

/** The moves that do the whole errand, searching for each thing in the order that `roomsFor` gives. */
export function movesOf({ items }: House, roomsFor: (thing: Thing) => readonly Room[]): string[] {
  return items.flatMap(({ thing, room, flaw }) => {
    const rooms = roomsFor(thing);
    return [
      ...rooms.slice(0, rooms.indexOf(room) + 1).map((each) => `seek ${thing} ${each}`),
      `take ${thing}`,
      ...(flaw ? [`go ${REMEDIES[flaw].room}`, `${REMEDIES[flaw].verb} ${thing}`] : []),
      'go hall',
      `put ${thing}`,
    ];
  });
}
