import { HELD_OUT, HELD_OUT_CHART, onJob, type TrainingLesson } from './lesson';

export const reward: TrainingLesson = {
  id: 'reward',
  title: 'An episode and a checkable reward',
  before: [
    'A **language model** is a neural network that continues a text. An **agent** is a language model whose text is carried out as actions. Ours is a tiny personal assistant, which writes code to do tasks such as saving a note. In each **turn**, the agent writes one action and reads the reply. An **episode** is one attempt at one task, from the instruction to the last turn.',
    'The assistant’s user has habits that nobody tells it, such as the tag that every note should have. After an episode, a program checks that the note is there, that its tag is right, and that nothing else was changed. The **reward** is an episode’s score, which in these lessons is usually 1 if every check passes and 0 if any fails. Nobody says which line was wrong, or what the right one was.',
    '**Reinforcement learning**, or **RL**, trains an agent from rewards instead of from right answers. An **update** moves the agent’s weights along the gradient that makes its better-rewarded episodes likelier. In one **step** of training, the agent plays a batch of episodes, usually 128, and is then updated on them. **Held-out** tasks are tasks that the agent never trains on, so passing them shows more than memory. The held-out tasks that we measure during training are called **dev**.',
    'A **run** is one whole training of the agent, from step 0 onwards. A run’s **seed** is the number that fixes all its random choices, so trying another seed shows how much of a result was luck. We make two runs. In the second, each step’s rewards are shuffled among its episodes. There are just as many ones and zeros, but they do not go to the episodes that earned them.',
  ],
  question: 'Is a pass or a fail at the end of an episode enough to learn from?',
  choices: [
    'No. Without examples of the right code, neither agent improves.',
    'Yes, but only when the reward goes to the episode that earned it.',
    'Both improve, since both get the same practice and the same total reward.',
  ],
  answer: 1,
  plan: onJob('assistant', { steps: '10' }),
  arms: [
    { name: 'Earned rewards', settings: {} },
    { name: 'Shuffled rewards', settings: { 'reward.shuffle': 'true' } },
  ],
  charts: [HELD_OUT_CHART],
  claims: [
    {
      text: 'With earned rewards, held-out success went from {low} to {high}.',
      high: { ...HELD_OUT, arm: 0, at: 'last' },
      low: { ...HELD_OUT, arm: 0, at: 'first' },
      margin: 0.25,
    },
    {
      text: 'With shuffled rewards it ended at {low}, against {high} with earned ones.',
      high: { ...HELD_OUT, arm: 0, at: 'last' },
      low: { ...HELD_OUT, arm: 1, at: 'last' },
      margin: 0.25,
    },
  ],
  after: [
    'The agent already does the right thing now and then, by chance. The reward only has to point at those episodes, and the update makes everything in them a little likelier. What the passes have in common adds up, and the rest cancels out.',
    'The shuffled run may rise at first, but that is luck. The untrained agent finds a few tags, lists or folders almost equally likely, and on held-out tasks it always takes the likeliest. Any small push can tip such a tie, and a tie that tips the right way wins all the tasks of that kind at once.',
    'Shuffled rewards point at nothing, so the weights go on wandering, most often for the worse, and the lucky guesses are lost again. Shuffling is therefore a cheap check on any experiment. If a gain survives it, then that gain did not come from your reward.',
  ],
};
