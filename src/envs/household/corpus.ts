/** Pretraining conversations. Each is in a new house, by a demonstrator who does not know its habits. */
import type { Conversation, Corpus } from '../../core/corpus';
import type { Message } from '../../core/environment';
import { derive, shuffled } from '../../core/seed';
import { TURNS } from './descriptor';
import { act } from './house';
import { movesOf } from './searcher';
import { drawErrand, drawHabits, houseFor, possibleRooms } from './tasks';

export function householdCorpus(): Corpus {
  return async (key): Promise<Conversation> => {
    const errand = drawErrand(drawHabits(derive(key, 'habits')), derive(key, 'errand'));
    const house = houseFor(errand);
    const moves = movesOf(house, (thing) => shuffled(possibleRooms(thing), derive(key, 'search', thing)));
    const messages: Message[] = [{ role: 'user', content: errand.request }];
    for (const move of moves.slice(0, TURNS))
      messages.push({ role: 'assistant', content: move }, { role: 'user', content: act(house, move).text });
    return { messages: messages.slice(0, -1) };
  };
}
