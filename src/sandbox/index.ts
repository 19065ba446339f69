/** The shell in which a model's JavaScript runs. See docs/reference/sandbox.md. */
export { BudgetError, type Budgets, DEFAULT_BUDGETS } from './budgets';
export { codeIn } from './fences';
export { Program } from './program';
export { ApiError, type Observation, openShell, type Shell, type ShellOptions } from './shell';
