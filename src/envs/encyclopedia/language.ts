/**
 * Every name and wording that an edition may use. A name is one capitalised word or a number, so that a tiny model
 * copies it as one token.
 */

/** The kinds of thing that have entries. */
export const SUBJECTS = ['person', 'town', 'guild'] as const;
export type Subject = (typeof SUBJECTS)[number];
export type Category = Subject | 'river' | 'year';

const ROOTS = ['Brav', 'Dorv', 'Esk', 'Fyrn', 'Halv', 'Jorm', 'Kesh', 'Olm', 'Tesk', 'Vurn'];

function namesEndingIn(...endings: string[]): string[] {
  return ROOTS.flatMap((root) => endings.map((ending) => root + ending));
}

export const NAMES: Record<Category, readonly string[]> = {
  person: namesEndingIn('a', 'o', 'ik', 'an', 'el', 'ur', 'eth', 'ena', 'ira'),
  town: namesEndingIn('by', 'ton', 'wick', 'dal', 'ford', 'stad', 'mouth'),
  guild: namesEndingIn('ari', 'orum', 'ium', 'ery', 'ion'),
  river: namesEndingIn('water', 'beck'),
  year: Array.from({ length: 30 }, (_, index) => String(1701 + index)),
};

export interface Relation {
  /** The answer's category. No two relations of a subject share one. */
  to: Category;
  /** What an entry says before the answer. */
  says: string;
  /** Questions, with `_` for the subject. */
  asks: readonly string[];
  /** How a two-hop question speaks of the answer without naming it. Only where the answer has an entry too. */
  called?: string;
}

export const RELATIONS: Record<Subject, readonly Relation[]> = {
  person: [
    {
      to: 'town',
      says: 'lives in',
      asks: ['Where does _ live?', 'In which town does _ live?', 'What town does _ live in?'],
      called: 'the home of _',
    },
    {
      to: 'guild',
      says: 'joined',
      asks: ['Which guild did _ join?', 'What did _ join?', 'To which guild does _ belong?'],
      called: 'the guild of _',
    },
    {
      to: 'year',
      says: 'was born in',
      asks: ['When was _ born?', 'In which year was _ born?', 'What year was _ born?'],
    },
  ],
  town: [
    {
      to: 'river',
      says: 'lies on',
      asks: ['Which river flows through _?', 'On which river does _ lie?', 'What river is _ on?'],
    },
    {
      to: 'person',
      says: 'has mayor',
      asks: ['Who is the mayor of _?', 'Who governs _?', 'Who runs _?'],
      called: 'the mayor of _',
    },
    {
      to: 'year',
      says: 'dates from',
      asks: ['When was _ founded?', 'In which year was _ founded?', 'What year was _ built?'],
    },
  ],
  guild: [
    {
      to: 'town',
      says: 'meets in',
      asks: ['Where does _ meet?', 'In which town does _ meet?', 'Which town hosts _?'],
      called: 'the seat of _',
    },
    {
      to: 'person',
      says: 'has master',
      asks: ['Who is the master of _?', 'Who leads _?', 'Who heads _?'],
      called: 'the master of _',
    },
    {
      to: 'year',
      says: 'dates from',
      asks: ['When was _ formed?', 'In which year was _ formed?', 'What year did _ begin?'],
    },
  ],
};
