/** What a shell may use. Each budget is a count, so code ends at the same point on every machine. */
import { InputError } from '../core/errors';

export interface Budgets {
  /** Steps of the interpreter in one turn, those inside built-in functions included. */
  instructions: number;
  /** Bytes of heap, with all that earlier turns keep there. */
  memory: number;
  /** Bytes of stack. */
  stack: number;
  /** Characters printed in one turn. */
  output: number;
  /** API calls in one turn. */
  calls: number;
  /** Characters of code in one turn. */
  source: number;
}

export const DEFAULT_BUDGETS: Readonly<Budgets> = {
  instructions: 30_000_000,
  memory: 8 * 2 ** 20,
  stack: 384 * 2 ** 10,
  output: 50_000,
  calls: 1000,
  source: 20_000,
};

/** The counter has 32 bits, and a deeper stack could overflow the host's own, at a depth that varies. */
export const LARGEST_BUDGETS: Readonly<Budgets> = {
  instructions: 2_000_000_000,
  memory: 64 * 2 ** 20,
  stack: DEFAULT_BUDGETS.stack,
  output: 10_000_000,
  calls: 1_000_000,
  source: 1_000_000,
};

const MESSAGES: Record<keyof Budgets, string> = {
  instructions: 'instruction budget exceeded: the code ran too long',
  memory: 'memory budget exceeded',
  stack: 'stack budget exceeded: calls or brackets nest too deeply',
  output: 'output budget exceeded: print less',
  calls: 'API call budget exceeded: too many calls in one turn',
  source: 'source budget exceeded: the code is too long',
};

/** Its text, as in `String(error)`, is the line that the model sees. */
export class BudgetError extends Error {
  override readonly name = 'BudgetError';

  constructor(budget: keyof Budgets) {
    super(MESSAGES[budget]);
  }
}

export function budgetsFrom(given: Partial<Budgets> = {}): Budgets {
  const budgets = { ...DEFAULT_BUDGETS };
  for (const name of Object.keys(budgets) as (keyof Budgets)[]) {
    const value = given[name] ?? budgets[name];
    if (!Number.isInteger(value) || value < 0 || value > LARGEST_BUDGETS[name]) {
      throw new InputError(`budgets.${name} must be a whole number from 0 to ${LARGEST_BUDGETS[name]}, not ${value}`);
    }
    budgets[name] = value;
  }
  return budgets;
}
