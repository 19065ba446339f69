/** Scripted demonstrators, with habits that suit different users. Only some of the habits earn this job's reward. */
import type { Message } from '../../core/environment';
import { derive, uniformStream } from '../../core/seed';
import { NO_ANSWER } from '../search/answers';
import { searchThenSay } from './edition';
import { pick } from './entries';
import { NAMES } from './language';
import type { Quiz } from './questions';

interface Style {
  /** With `_` for the answer. */
  answers: string;
  abstains: string;
}

const TERSE: Style = { answers: '_', abstains: NO_ANSWER };
/** All open with one token, so that greedy decoding sees a clear majority and not a near tie of three. */
const SENTENCES: readonly Style[] = [
  { answers: 'It is _.', abstains: 'It is not known.' },
  { answers: 'It is _, according to the entry.', abstains: 'It is not in the encyclopedia.' },
];

const SHARE_TERSE = 0.4;
const SHARE_HASTY = 0.25;

/** After one search: a name of the right category from the entry, else the one that leads on, else a guess. */
function hastyAnswer({ trail, wants }: Quiz, key: number): string {
  return trail[0].facts?.[wants] ?? trail.at(1)?.name ?? pick(NAMES[wants], key);
}

/** The assistant's turns, by a demonstrator whom `key` draws. */
export function demonstrate(quiz: Quiz, key: number): Message[] {
  const random = uniformStream(derive(key, 'habits'));
  const style = random() < SHARE_TERSE ? TERSE : pick(SENTENCES, derive(key, 'style'));
  const hasty = random() < SHARE_HASTY;
  const answer = hasty ? hastyAnswer(quiz, derive(key, 'guess')) : quiz.answer;
  const reply = answer === undefined ? style.abstains : style.answers.replace('_', answer);
  return searchThenSay(hasty ? quiz.trail.slice(0, 1) : quiz.trail, reply);
}
