/** Chooses an edition's questions, and works out the searches that settle each. */
import { derive, shuffled } from '../../core/seed';
import { type Entity, pick } from './entries';
import { type Category, RELATIONS, type Relation } from './language';

export type Kind = 'one_hop' | 'two_hop' | 'unanswerable';

export interface Quiz {
  question: string;
  kind: Kind;
  /** The entities to look up, in order. It stops at the first that lacks its entry or the fact. */
  trail: Entity[];
  /** The category that the question asks for. */
  wants: Category;
  answer?: string;
}

/** The questions of a full edition. The last three sorts are unanswerable. */
const COUNTS = { oneHop: 450, twoHop: 350, noEntry: 60, oneHopNoFact: 70, twoHopNoFact: 70 };
type Sort = keyof typeof COUNTS;

/** A question before it is worded: `asked` of the entity itself, or of the one that `bridge` leads to. */
interface Path {
  trail: Entity[];
  bridge?: Relation;
  asked: Relation;
  answer?: string;
}

function pathsFrom(entity: Entity, byName: ReadonlyMap<string | undefined, Entity>): Path[] {
  const relations = RELATIONS[entity.subject];
  const oneHop = relations.map((asked) => ({ trail: [entity], asked, answer: entity.facts?.[asked.to] }));
  const twoHop = relations.flatMap((bridge) => {
    if (bridge.to === 'river' || bridge.to === 'year') return [];
    const next = byName.get(entity.facts?.[bridge.to]);
    const trail = next ? [entity, next] : [entity];
    return RELATIONS[bridge.to].map((asked) => ({ trail, bridge, asked, answer: next?.facts?.[asked.to] }));
  });
  // Where the first entry happens to hold the answer, a guess would do as well as the second search.
  const inFirstEntry = [entity.name, ...Object.values(entity.facts ?? {})];
  return [...oneHop, ...twoHop.filter(({ answer }) => answer === undefined || !inFirstEntry.includes(answer))];
}

function sortOf({ trail, bridge, answer }: Path): Sort {
  if (answer !== undefined) return bridge ? 'twoHop' : 'oneHop';
  if (!trail[0].facts) return 'noEntry';
  return bridge ? 'twoHopNoFact' : 'oneHopNoFact';
}

function worded({ trail, bridge, asked, answer }: Path, key: number): Quiz {
  const subject = (bridge?.called ?? '_').replace('_', trail[0].name);
  const question = pick(asked.asks, key).replace('_', subject);
  if (answer === undefined) return { question, kind: 'unanswerable', trail, wants: asked.to };
  return { question, kind: bridge ? 'two_hop' : 'one_hop', trail, wants: asked.to, answer };
}

/** A path is asked in one wording at most, so no held-out question is a training question in other words. */
export function drawQuizzes(entities: readonly Entity[], key: number, scale: number): Quiz[] {
  const byName = new Map(entities.map((entity) => [entity.name, entity]));
  const paths = entities.flatMap((entity) => pathsFrom(entity, byName));
  return Object.entries(COUNTS).flatMap(([sort, count]) => {
    const candidates = paths.filter((path) => sortOf(path) === sort);
    const chosen = shuffled(candidates, derive(key, sort)).slice(0, Math.round(count * scale));
    return chosen.map((path, index) => worded(path, derive(key, sort, index)));
  });
}
