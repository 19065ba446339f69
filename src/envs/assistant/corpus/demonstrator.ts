/**
 * A scripted agent that knows the house rules but not the APIs. It reads the docs first, or guesses and then recovers
 * from what the errors say. It never repeats a statement that has run. A few do not know the rules, and hedge.
 */
import type { Message } from '../../../core/environment';
import type { Api } from '../api';
import { type Deployment, HOUSE_RULES, type Rules } from '../deployment';
import type { Dice } from '../dice';
import { nameOf } from '../parameters';
import { apiNamed, asFunction, type Beliefs, COMPLETE, plannedApis, readDocs, statementsOf } from '../program';
import { scenarioNamed } from '../scenarios';
import type { TaskData } from '../tasks';

const READS_FIRST = 0.35;
const READS_AFTER_ERROR = 0.6;
const WRITES_FUNCTION = 0.12;
const EXPECTS_API = 0.5;
const HEDGES = 0.1;

/** The rules of APIs that add a row, so that one call for each value is sure to include the right one. */
const HEDGED_RULES = ['list', 'visibility', 'tag', 'playlist', 'channel'] as const;

/** The statement once for each value of its house rule. It reaches the goal, and leaves two stray rows. */
function hedged(statement: string, rules: Rules): string {
  const rule = HEDGED_RULES.find((name) => statement.includes(`${name}: "${rules[name]}"`));
  if (!rule) return statement;
  const values = HOUSE_RULES[rule].map((value) => `"${value}"`).join(', ');
  return `for (const v of [${values}]) ${statement.replace(`${rule}: "${rules[rule]}"`, `${rule}: v`)}`;
}

/** Takes a turn and gives the reply. */
type Act = (code: string) => Promise<Message>;

/** What is known of the APIs so far, with guesses for the rest. */
class Guesses {
  private readonly exists = new Map<string, boolean>();
  private readonly read = new Set<string>();
  private readonly wrongTries = new Map<string, number>();

  constructor(
    private readonly dice: Dice,
    private readonly naming: number,
  ) {}

  has(api: string): boolean {
    return this.exists.get(api) ?? this.dice.at('has', api).chance(EXPECTS_API);
  }

  nameOf(api: Api, declared: string): string {
    const { synonyms } = api.parameters[declared];
    if (!synonyms || this.read.has(api.name)) return nameOf(api, declared, this.naming);
    const guess = this.dice.at('order', api.name).sample(synonyms, synonyms.length)[this.wrongTries.get(api.name) ?? 0];
    if (!guess) throw new Error(`${api.name} refused every synonym of "${declared}".`);
    return guess;
  }

  /** The docs of an API that is lacking show its replacement. */
  learnDocs(name: string, { lacks }: Deployment): void {
    const { instead } = apiNamed(name);
    const lacking = instead !== undefined && lacks.includes(name);
    this.exists.set(name, !lacking);
    this.read.add(lacking ? instead : name);
  }

  /** Returns the API that failed, and the one to call next. */
  learnError(error: string): { failed: string; next: string } {
    const [, lacking, instead] = /^Error: no API (\w+)\. Try (\w+)\./.exec(error) ?? [];
    if (lacking && this.has(lacking)) {
      this.exists.set(lacking, false);
      return { failed: lacking, next: instead };
    }
    const [, misnamed] = /^Error: (\w+) has no parameter/.exec(error) ?? [];
    if (!misnamed || this.read.has(misnamed)) throw new Error(`A demonstrator cannot recover from this. ${error}`);
    this.wrongTries.set(misnamed, (this.wrongTries.get(misnamed) ?? 0) + 1);
    return { failed: misnamed, next: misnamed };
  }
}

/** Returns whether it hedged. */
export async function demonstrate(task: TaskData, deployment: Deployment, dice: Dice, act: Act): Promise<boolean> {
  const scenario = scenarioNamed(task.scenario);
  const guesses = new Guesses(dice.at('guesses'), task.naming);
  const beliefs: Beliefs = {
    rules: deployment.rules,
    has: (api) => guesses.has(api),
    nameOf: (api, declared) => guesses.nameOf(api, declared),
  };

  async function read(apis: string[]): Promise<void> {
    await act(readDocs(apis));
    for (const api of apis) guesses.learnDocs(api, deployment);
  }

  const writesFunction = dice.chance(WRITES_FUNCTION);
  const hedges = !writesFunction && dice.at('hedges').chance(HEDGES);
  if (dice.chance(READS_FIRST)) await read(plannedApis(scenario, task.values, deployment.rules));
  // A core statement acts with one API, so it fails at its first call or not at all.
  let finished = 0;
  for (;;) {
    const statements = statementsOf(scenario, task.values, beliefs).map((statement) =>
      hedges ? hedged(statement, deployment.rules) : statement,
    );
    const whole = writesFunction && finished === 0;
    const reply = await act(whole ? asFunction(scenario, task.values, beliefs) : statements.slice(finished).join('\n'));
    if (!reply.isError) break;
    const { failed, next } = guesses.learnError(reply.content);
    finished = statements.findIndex((statement) => statement.includes(`.${failed}(`));
    if (dice.chance(READS_AFTER_ERROR)) await read([next]);
  }
  await act(COMPLETE);
  return hedges;
}
