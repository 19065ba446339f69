import type { Plan, Problems } from '../../settings/plan';
import type { Controller } from './controller';
import { useAnswer } from './use-answer';

/** What is wrong with these settings, as they are typed. */
export function useProblems({ page }: Controller, plan: Plan | undefined): Problems {
  const asked = plan && { preset: plan.preset, settings: plan.settings };
  const { value } = useAnswer(
    JSON.stringify(asked),
    () => page.ask((manager) => manager.problems(asked as Plan)),
    true,
  );
  return (plan && value) ?? { settings: new Map() };
}
