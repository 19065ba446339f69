/** A skill is a function that the agent wrote and ran. An environment that supports them takes and gives these as `carry`. */
import type { JsonObject } from './json';

export type Skill = {
  name: string;
  code: string;
  /** Of the tasks in which it ran, the latest last. */
  instructions: string[];
};

export type SkillCarry = {
  skills: Skill[];
  /** Offer only the skills that fit the task's instruction, and not all. */
  retrieve?: boolean;
};

/** Metrics of an episode that had skills. */
export const USED_SKILL = 'skills/used';
export const ENDED_WITHOUT_CODE = 'skills/ended_without_code';

/** What a held-out task starts with, given a checkpoint's `loop`. */
export function retrievalFrom({ skills }: JsonObject): SkillCarry | undefined {
  return skills ? { skills: skills as Skill[], retrieve: true } : undefined;
}
