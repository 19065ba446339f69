/**
 * Writes the tutorial's tasks from templates. Each split has its own people and projects, and `dev` and `test` each have
 * wordings that no other split has.
 *
 *   node scripts/run-typescript.js experiments/make-directory-tasks.ts > examples/directory/tasks.csv
 */
import Papa from 'papaparse';
import { derive, shuffled } from '../src/core/seed';

type Cast = Record<'person' | 'other' | 'boss' | 'project' | 'next', string>;

const SPLITS = {
  train: {
    count: 300,
    people: 'Ana Ben Chen Dara Emil Fay Gus Hana Ivan Jo Kofi Lena Marco Nina Omar Priya Quinn Rosa Sam Tara',
    projects: 'Atlas Beacon Comet Delta Ember Falcon Granite Harbor',
    wordings: [0, 1, 2, 3, 4],
  },
  dev: {
    count: 50,
    people: 'Uma Victor Wen Xavier Yara Zoe Aldo Bea',
    projects: 'Iris Juniper Kestrel Lantern',
    wordings: [0, 1, 2, 3, 5],
  },
  test: {
    count: 150,
    people: 'Carlos Dina Eli Farah Greta Hugo Ines Jamal Kira Luis',
    projects: 'Meadow Nimbus Orbit Pioneer Quartz',
    wordings: [0, 1, 2, 4, 6, 7],
  },
};

const BEFORE = ['person works_on project', 'other works_on next', 'boss manages person', 'boss works_on project'];

const KINDS = [
  {
    added: ['person works_on next'],
    removed: [],
    wordings: [
      'person is joining next.',
      'Please add person to next.',
      'next has a new member: person.',
      'person will also work on next from today.',
      'Put person on next as well.',
      'Welcome person to next!',
      'next gets help from person now.',
      'person has signed up for next.',
    ],
  },
  {
    added: [],
    removed: ['person works_on project'],
    wordings: [
      'person no longer works on project.',
      'Take person off project.',
      'person has left project.',
      'project has lost person.',
      'Please remove person from project.',
      'person is done with project.',
      'person stepped down from project.',
      'Drop person from project.',
    ],
  },
  {
    added: ['boss manages other'],
    removed: [],
    wordings: [
      'boss now manages other.',
      'other now reports to boss.',
      'The manager of other is boss.',
      'other will be managed by boss.',
      'Make boss the manager of other.',
      'other has a new boss: boss.',
      'other answers to boss from today.',
      'boss is going to supervise other.',
    ],
  },
  {
    added: [],
    removed: ['person works_on project', 'boss manages person'],
    wordings: [
      'person has left the company.',
      'person resigned yesterday.',
      'Today is the last day of person at the company.',
      'person has retired.',
      'person does not work here any more.',
      'person quit the company.',
      'We said goodbye to person, who has a job elsewhere.',
      'person is no longer an employee.',
    ],
  },
  {
    added: ['person works_on next'],
    removed: ['person works_on project'],
    wordings: [
      'person is moving from project to next.',
      'Move person from project to next.',
      'person has left project and joined next.',
      'person now works on next instead of project.',
      'Take person off project and put them on next.',
      'person switched from project to next.',
      'Transfer person to next from project.',
      'person is swapping project for next.',
    ],
  },
];

/** A role that comes before a colon is an ordinary word. */
function cast(template: string, names: Cast): string {
  return template.replace(/\b(person|other|boss|project|next)\b(?!:)/g, (role) => names[role as keyof Cast]);
}

const rows = Object.entries(SPLITS).flatMap(([split, { count, people, projects, wordings }]) => {
  const byMessage = new Map<string, Record<string, string>>();
  for (let draw = 0; byMessage.size < count; draw++) {
    const pick = <Item>(items: Item[], what: string): Item[] => shuffled(items, derive(0, split, draw, what));
    const [person, other, boss] = pick(people.split(' '), 'people');
    const [project, next] = pick(projects.split(' '), 'projects');
    const names = { person, other, boss, project, next };
    const kind = KINDS[byMessage.size % KINDS.length];
    const message = cast(kind.wordings[pick(wordings, 'wording')[0]], names);
    const after = [...BEFORE.filter((fact) => !(kind.removed as string[]).includes(fact)), ...kind.added];
    if (!byMessage.has(message))
      byMessage.set(message, {
        message,
        before: cast(BEFORE.join('; '), names),
        after: cast(after.join('; '), names),
        split,
      });
  }
  return [...byMessage.values()];
});
console.log(Papa.unparse(rows, { newline: '\n' }));
