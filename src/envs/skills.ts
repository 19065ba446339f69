/** An agent's turns of code: the functions that it writes in an episode, and whether they really ran. */
import { type Node, parse, type Statement } from 'acorn';
import type { Outcome } from '../core/environment';
import type { Skill } from '../core/events';
import type { Json } from '../core/json';
import { derive } from '../core/seed';
import { codeIn, openShell, type Shell, type ShellOptions } from '../sandbox';

/** What an episode with skills takes and gives as `carry`. */
type SkillCarry = {
  skills: Skill[];
  /** Offer only the skills that fit the task's instruction, and not all. */
  retrieve?: boolean;
};

/** An episode's library. It is plain data. */
export interface SkillLibrary {
  /** What it was given, and then each version that it wrote. */
  versions: Skill[];
  given: number;
  /** The places of those that were called and returned. */
  ran: number[];
  /** The app that a watched function reports to. No listing names it, and no function's text shows it. */
  channel: string;
  lastTurnHadCode: boolean;
}

export const NO_OUTPUT = 'ok';
const SKILLS_BRIEFING =
  'Write your solution as a function and call it, so that it is kept for later tasks. Any functions below are already defined.';
/** Of the word pairs of an instruction, the least share that a skill's must have too. */
const LEAST_OVERLAP = 0.3;

/** Quoted values, numbers and later capitalised names differ between tasks of one kind, so they count as one word. */
function wordPairs(instruction: string): Set<string> {
  const words =
    instruction
      .replace(/"[^"]*"|\d+|(?<=[a-z,] )[A-Z]\w*/g, ' _ ')
      .toLowerCase()
      .match(/[\p{L}_]+/gu) ?? [];
  return new Set(words.map((word, i) => `${words[i - 1] ?? ''} ${word}`));
}

/** The one skill whose instructions are most like this one, if any is like enough. */
export function retrieved(skills: readonly Skill[], instruction: string): Skill[] {
  const wanted = wordPairs(instruction);
  const overlap = (other: string): number => {
    const pairs = wordPairs(other);
    return [...wanted].filter((pair) => pairs.has(pair)).length / new Set([...wanted, ...pairs]).size;
  };
  const scored = skills.map((skill) => ({ skill, score: Math.max(...skill.instructions.map(overlap)) }));
  return scored
    .filter(({ score }) => score >= LEAST_OVERLAP)
    .sort((a, b) => b.score - a.score)
    .slice(0, 1)
    .map(({ skill }) => skill);
}

/** Without a carry, the method keeps no skills. */
export function offeredBy(carry: Json | undefined, instruction: string): Skill[] | undefined {
  if (carry === undefined) return undefined;
  const { skills, retrieve } = carry as SkillCarry;
  return retrieve ? retrieved(skills, instruction) : skills;
}

export function libraryFor(carry: Json | undefined, instruction: string, seed: number): SkillLibrary | undefined {
  const offered = offeredBy(carry, instruction);
  if (!offered) return undefined;
  return {
    versions: offered,
    given: offered.length,
    ran: [],
    channel: `_${derive(seed, 'skills')}`,
    lastTurnHadCode: false,
  };
}

/** A system message that ends with the skills on offer. */
export function briefingOn(library: SkillLibrary | undefined, briefing?: string): string {
  const skills = library?.versions.map(({ code }) => code) ?? [];
  return [briefing, briefing && library && SKILLS_BRIEFING, ...skills].filter(Boolean).join('\n');
}

function statementsIn(code: string): Statement[] | undefined {
  try {
    return parse(code, { ecmaVersion: 'latest', allowAwaitOutsideFunction: true }).body as Statement[];
  } catch {
    return undefined; // the shell will say why
  }
}

/** Goes before a function and its closing bracket, to make one that reports each time that it has returned. */
function watcher({ channel }: SkillLibrary, place: number): string {
  return `((tell, f) => function (...args) { const result = f.apply(this, args); tell({ place: ${place} }); return result })(apis.${channel}.ran, `;
}

/** Defines the skills that the episode was given. */
function prelude(library: SkillLibrary): string {
  return library.versions
    .slice(0, library.given)
    .map(({ name, code }, place) => `${code}\n;${name} = ${watcher(library, place)}${name}); undefined`)
    .join('\n');
}

/** The turn, with each function that it defines at the top level noted in the library and watched. */
function watched(turn: string, library: SkillLibrary): string {
  const code = codeIn(turn);
  const statements = statementsIn(code);
  library.lastTurnHadCode = Boolean(statements?.length);
  if (!statements) return turn;
  const text = ({ start, end }: Node): string => code.slice(start, end);
  const note = (name: string, source: string): string =>
    watcher(library, library.versions.push({ name, code: source, instructions: [] }) - 1);
  const insertions: [at: number, text: string][] = [];
  for (const statement of statements) {
    // A declared function exists from the start of the turn, and so must its watcher.
    if (statement.type === 'FunctionDeclaration') {
      const { name } = statement.id;
      insertions.push([0, `var ${name} = ${note(name, text(statement))}${name}); `]);
    }
    for (const { id, init } of statement.type === 'VariableDeclaration' ? statement.declarations : []) {
      if (id.type !== 'Identifier' || !init || !/FunctionExpression$/.test(init.type)) continue;
      insertions.push([init.start, note(id.name, `const ${id.name} = ${text(init)}`)], [init.end, ')']);
    }
  }
  return insertions
    .sort(([a], [b]) => b - a)
    .reduce((whole, [at, piece]) => whole.slice(0, at) + piece + whole.slice(at), code);
}

/** With the library's skills defined, and their calls heard. */
export async function openShellWith(options: ShellOptions, library?: SkillLibrary): Promise<Shell> {
  if (!library) return openShell(options);
  const shell = await openShell({
    ...options,
    call(app, api, args) {
      if (app !== library.channel) return options.call(app, api, args);
      library.ran.push((args as { place: number }).place);
      return undefined;
    },
  });
  if (library.given > 0) await shell.run(prelude(library));
  return shell;
}

/** Runs a turn, and gives what the model reads of it. */
export async function runTurn(
  code: string,
  shell: Shell,
  library?: SkillLibrary,
): Promise<{ content: string; isError: boolean }> {
  const { output, error } = await shell.run(library ? watched(code, library) : code);
  return { content: [output.trimEnd(), error].filter(Boolean).join('\n') || NO_OUTPUT, isError: error !== undefined };
}

/** Adds the library that the episode leaves: each skill's latest version that ran, and the given ones that it did not replace. */
export function withSkills(outcome: Outcome, library: SkillLibrary | undefined, instruction: string): Outcome {
  if (!library) return outcome;
  const { versions, given, ran } = library;
  const kept = versions.flatMap((skill, place) => {
    if (ran.includes(place)) return [{ ...skill, instructions: [...skill.instructions, instruction] }];
    return place < given ? [skill] : [];
  });
  return {
    ...outcome,
    carry: { skills: [...new Map(kept.map((skill) => [skill.name, skill])).values()] },
    metrics: {
      ...outcome.metrics,
      'skills/used': Number(ran.some((place) => place < given)),
      'skills/written': Number(ran.some((place) => place >= given)),
      'skills/ended_without_code': Number(!library.lastTurnHadCode),
    },
  };
}
