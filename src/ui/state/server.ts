import type { Plan } from '../../settings/plan';

/** The address of an outside environment. It goes by `env.url` alone, so no spelling of `env.name` can hide it. */
export function serverIn(settings: Plan['settings']): string | undefined {
  return settings['env.url']?.trim() || undefined;
}
