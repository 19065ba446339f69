/** SAGE (arXiv 2512.17102), as we read it: a rollout is two tasks in a row, and a skill that serves both earns a bonus. */
import type { Outcome } from '../core/environment';
import type { Skill } from '../core/events';
import { againstGroup, centred } from './advantages';
import { chainsOfTwo } from './chains';
import { CENTRED } from './formulas';
import { grpo } from './grpo';
import type { Bonuses, Method } from './method';
import { withNewSkills } from './skill-library';

/** The metrics by which an environment says what became of an episode's skills. */
export const USED_SKILL = 'skills/used';
export const ENDED_WITHOUT_CODE = 'skills/ended_without_code';

/** For the first task and the second. */
function skillBonuses([first, second]: readonly Outcome[]): Bonuses[] {
  const reused = Number(second.success) * (second.metrics?.[USED_SKILL] ?? 0);
  return [first, second].map(({ success, metrics }) => ({
    'ending without code': -(metrics?.[ENDED_WITHOUT_CODE] ?? 0),
    'a reused skill': Number(success) * reused,
  }));
}

/** Each place in the chain is a group of its own. */
export const sage: Method = {
  ...grpo,
  needsSkills: true,
  rollout: chainsOfTwo({ skills: [] }),
  state: {
    initial: { skills: [] },
    update: ({ skills }, played) => ({ skills: withNewSkills(skills as Skill[], played) }),
    // A held-out task is offered only the skill that fits its instruction.
    carry: ({ skills }) => ({ skills, retrieve: true }),
    shown: ({ skills }) => ({ skills: skills as Skill[] }),
  },
  bonuses: ({ chain }) => (chain ? skillBonuses(chain.outcomes)[chain.place] : {}),
  ...againstGroup(centred),
  formula: CENTRED,
};
