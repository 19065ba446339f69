/** Training questions from a user's passages, written by a model and checked in the search environment. */
import type { Passage, Question } from '../core/dataset';
import { InputError } from '../core/errors';
import { derive, shuffled } from '../core/seed';
import { optionsOf } from '../envs/descriptor';
import { search } from '../envs/search/descriptor';
import type { Job } from '../run/session';
import { promptFor, questionIn } from './prompt';
import { type Reason, Sieve } from './sieve';
import { AT_ONCE, openWriter } from './writers';

/** A longer passage is shown in pieces. */
const PIECE_WORDS = 120;
/** The work ends after so many tries for each question wanted, or for each piece. */
const TRIES_PER_QUESTION = 10;
const TRIES_PER_PIECE = 4;

export type Attempt = { kept: Question } | { dropped: Reason; cause?: string };

function piecesOf({ title, text }: Passage): Passage[] {
  const words = text.split(/\s+/).filter(Boolean);
  const size = Math.ceil(words.length / Math.ceil(words.length / PIECE_WORDS));
  const pieces: Passage[] = [];
  for (let start = 0; start < words.length; start += size)
    pieces.push({ title, text: words.slice(start, start + size).join(' ') });
  return pieces;
}

async function review(reply: string | Error, piece: Passage, sieve: Sieve): Promise<Attempt> {
  if (reply instanceof Error) return { dropped: 'failed', cause: reply.message };
  const question = questionIn(reply);
  if (!question) return { dropped: 'unreadable' };
  const reason = await sieve.objection(question, piece);
  return reason ? { dropped: reason } : { kept: question };
}

/** Each try in turn, until `count` questions are kept or patience ends. */
export async function* generateQuestions(job: Job, count: number): AsyncGenerator<Attempt> {
  const { config, dataset, emit } = job;
  const pieces = shuffled(dataset.passages.flatMap(piecesOf), derive(config.seed, 'passages'));
  if (pieces.length === 0) {
    throw new InputError(
      'The data has no passages to ask about. Add a file with rows such as {"title": "…", "text": "…"}.',
    );
  }
  const sieve = new Sieve(dataset, optionsOf(search, config));
  const limit = Math.min(TRIES_PER_QUESTION * count, TRIES_PER_PIECE * pieces.length);
  const writer = await openWriter(job);
  try {
    for (let tried = 0, kept = 0; tried < limit && kept < count; ) {
      emit({ event: 'progress', phase: 'rollout', detail: 'questions', done: kept, total: count });
      // An endpoint may cost money, so never more are asked for than are still wanted.
      const length = Math.min(AT_ONCE, limit - tried, count - kept);
      const batch = Array.from({ length }, (_, i) => pieces[(tried + i) % pieces.length]);
      const replies = await writer.write(
        batch.map((piece, i) => ({ messages: promptFor(piece), key: derive(config.seed, 'question', tried + i) })),
      );
      for (const [i, reply] of replies.entries()) {
        const attempt = await review(reply, batch[i], sieve);
        if ('kept' in attempt) kept++;
        yield attempt;
      }
      tried += length;
    }
  } finally {
    await writer.close();
  }
}
