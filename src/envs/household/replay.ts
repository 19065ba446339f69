/** What an episode's messages show of the house, turn by turn. It knows no more than the agent did. */
import type { Message } from '../../core/environment';
import { isRoom, type Room, wordsOf } from './house';

export interface Moment {
  agent: Room;
  /** What it carries, with its flaw. */
  held?: string;
  /** What is known of each room: a thing that lies there, or one that was sought there in vain. */
  marks: { room: Room; text: string; kind: 'missed' | 'seen' | 'delivered' }[];
  move?: string;
  reply?: string;
}

function after(before: Moment, move: string, { content: reply, isError }: Message): Moment {
  const now = { ...before, move, reply };
  if (isError) return now;
  const words = wordsOf(move);
  const [verb, thing] = words;
  const [result, ...named] = wordsOf(reply);
  const room = words.findLast(isRoom) ?? before.agent;
  const others = now.marks.filter((mark) => mark.room !== room || wordsOf(mark.text).at(-1) !== thing);
  if (verb === 'put') return { ...now, held: undefined, marks: [...others, { room, text: thing, kind: 'delivered' }] };
  if (result === 'have') return { ...now, held: named.join(' '), marks: verb === 'take' ? others : now.marks };
  if (result === 'no') return { ...now, agent: room, marks: [...others, { room, text: reply, kind: 'missed' }] };
  if (result === 'see')
    return { ...now, agent: room, marks: [...others, { room, text: named.join(' '), kind: 'seen' }] };
  return { ...now, agent: room };
}

/** The start, and then one moment for each turn. */
export function momentsOf(messages: readonly Message[]): Moment[] {
  const moments: Moment[] = [{ agent: 'hall', marks: [] }];
  messages.forEach(({ role, content }, index) => {
    const reply = messages[index + 1];
    if (role === 'assistant' && reply) moments.push(after(moments[moments.length - 1], content, reply));
  });
  return moments;
}
