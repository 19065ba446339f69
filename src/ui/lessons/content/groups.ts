import { HELD_OUT, HELD_OUT_CHART, type Lesson, onAssistant } from './lesson';

export const groups: Lesson = {
  id: 'groups',
  title: 'Why groups',
  before: [
    'The agent tries each task eight times, and each attempt is judged against the other seven. Its advantage is its reward minus their mean. That mean is the baseline.',
    'The plainest method, REINFORCE, has no baseline: it pushes every episode by its own reward. With rewards of 0 and 1, that means “repeat what passed”.',
    'Now add 10 to every reward, so that a failure earns 10 and a pass 11. The task is the same, and so is the best way to do it.',
  ],
  question: 'What does adding 10 to every reward do?',
  choices: [
    'Nothing, with or without a baseline.',
    'Both learn faster, since the rewards are larger.',
    'Nothing with a baseline. Without one, learning falls apart.',
  ],
  answer: 2,
  plan: onAssistant({ steps: '8' }),
  arms: [
    { name: 'Baseline, +10', settings: { 'reward.offset': '10' } },
    { name: 'No baseline, +10', settings: { method: 'reinforce', 'reward.offset': '10' } },
    { name: 'No baseline', settings: { method: 'reinforce' } },
  ],
  charts: [HELD_OUT_CHART],
  claims: [
    {
      text: 'With 10 added, the baseline reached {high}, and no baseline {low}.',
      high: { ...HELD_OUT, arm: 0, at: 'last' },
      low: { ...HELD_OUT, arm: 1, at: 'last' },
      margin: 0.25,
    },
    {
      text: 'On plain rewards of 0 and 1, no baseline did well too: from {low} to {high}.',
      high: { ...HELD_OUT, arm: 2, at: 'last' },
      low: { ...HELD_OUT, arm: 2, at: 'first' },
      margin: 0.25,
    },
  ],
  after: [
    'Without a baseline, every episode is pushed up hard, and the passes only a tenth harder. Over endless samples the common push would cancel. Over 128 it does not, and the agent grows sure of whatever it happened to write.',
    'The third run has no baseline either, but it was lucky in its rewards. A failure earns 0 and is not pushed at all, so only the passes are repeated. Subtracting the group’s mean works wherever the rewards lie, and for each task, with no second model to train. Read the episodes to see both formulas filled in.',
  ],
};
