import type { Skill } from '../core/events';
import type { Group } from '../core/trajectory';

/** Enough wordings to find a skill by, and enough skills for a prompt to be chosen from. */
const [MAX_INSTRUCTIONS, MAX_SKILLS] = [16, 200];

/** The run's own library, for held-out tasks: the latest version of each skill that ran in a successful episode. */
export function withNewSkills(library: readonly Skill[], groups: readonly Group[]): Skill[] {
  const byName = new Map(library.map((skill) => [skill.name, skill]));
  for (const { outcome } of groups.flatMap(({ trajectories }) => trajectories)) {
    for (const skill of outcome.success ? ((outcome.carry as { skills: Skill[] } | undefined)?.skills ?? []) : []) {
      const all = [...(byName.get(skill.name)?.instructions ?? []), ...skill.instructions];
      const instructions = all.filter((instruction, i) => all.lastIndexOf(instruction) === i);
      byName.delete(skill.name);
      byName.set(skill.name, { ...skill, instructions: instructions.slice(-MAX_INSTRUCTIONS) });
    }
  }
  return [...byName.values()].slice(-MAX_SKILLS);
}
