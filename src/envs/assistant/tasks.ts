/** Tasks come in sets of three variants of one scenario. Each scenario draws its own, whatever others exist. */
import type { Split } from '../../core/environment';
import type { JsonObject } from '../../core/json';
import { derive } from '../../core/seed';
import { Dice } from './dice';
import type { Scenario } from './scenario';

export type TaskData = {
  scenario: string;
  instruction: string;
  values: JsonObject;
  /** Of the world. */
  seed: number;
  /** The seed that picks each parameter's synonym. */
  naming: number;
};

export interface AssistantTask {
  id: string;
  scenario: string;
  data: TaskData;
}

const SET_SIZE = 3;
const MAX_DRAWS = 1000;

/** How many sets a split has, and which of a scenario's sets it may take. */
const PLAN: Record<Split, { sets: number; numbers: number[] }> = {
  train: { sets: 24, numbers: [1, 2] },
  dev: { sets: 36, numbers: [3, 4, 5] },
  test: { sets: 72, numbers: [6, 7, 8, 9, 10, 11] },
  challenge: { sets: 24, numbers: [1, 2, 3, 4, 5, 6] },
};

/** A task whose instruction is none of those `taken`. */
export function drawTask(scenario: Scenario, dice: Dice, taken: ReadonlySet<string>): TaskData {
  for (let attempt = 0; attempt < MAX_DRAWS; attempt++) {
    const values = scenario.draw(dice.at('values', attempt));
    const instruction = dice.at('wording', attempt).pick(scenario.wordings(values));
    if (taken.has(instruction)) continue;
    return {
      scenario: scenario.name,
      instruction,
      values,
      seed: dice.at('world').seed(),
      naming: dice.at('naming').seed(),
    };
  }
  throw new Error(`The scenario ${scenario.name} has too few instructions. Give it more wordings or values.`);
}

/** Set 1 comes first. No two of the tasks have one instruction. */
function drawSets(scenario: Scenario, count: number): AssistantTask[][] {
  const taken = new Set<string>();
  return Array.from({ length: count }, (_, index) => {
    const set = `${scenario.name}/${index + 1}`;
    return Array.from({ length: SET_SIZE }, (_, variant) => {
      const id = `${set}/${variant + 1}`;
      const data = drawTask(scenario, new Dice(derive(0, 'task', id)), taken);
      taken.add(data.instruction);
      return { id, scenario: set, data };
    });
  });
}

/** Set by set, going round the scenarios in an order that mixes their apps. */
export function splitTasks(scenarios: readonly Scenario[], split: Split): AssistantTask[] {
  const { sets, numbers } = PLAN[split];
  const drawn = scenarios
    .filter(({ challenge = false }) => challenge === (split === 'challenge'))
    .sort((a, b) => derive(0, 'order', a.name) - derive(0, 'order', b.name))
    .map((scenario) => drawSets(scenario, Math.max(...numbers)));
  if (drawn.length > sets) {
    throw new Error(`The ${split} split has ${sets} sets for ${drawn.length} scenarios. Give it more in PLAN.`);
  }
  return numbers
    .flatMap((number) => drawn.map((own) => own[number - 1]))
    .slice(0, sets)
    .flat();
}

/** A task of a training scenario that belongs to no split. */
export function freshTask(scenarios: readonly Scenario[], key: number): AssistantTask {
  const dice = new Dice(key);
  const scenario = dice.at('scenario').pick(scenarios.filter(({ challenge }) => !challenge));
  const set = `${scenario.name}/synthetic`;
  return { id: `${set}/${key}`, scenario: set, data: drawTask(scenario, dice.at('task'), new Set()) };
}
