import record from '../../../../results/geoquery-run.json';
import { mean } from '../../../rl/statistics';
import { counted, score } from '../../format';
import type { Finding } from './claims';
import type { RecordedLesson } from './lesson';

type RunRecord = typeof record;

/** The run's 526 questions last 44 steps, after which its curriculum begins to set some of them aside. */
const SECOND_PASS = { first: 45, last: 56 };

const points = (share: number): string => counted(Math.round(100 * share), 'point');
const span = ([low, high]: number[]): string => `${score(low)} to ${score(high)}`;

function heldOutFindings({ dev, test }: RunRecord): Finding[] {
  const [first, early, last] = [dev[0], dev[1], dev[dev.length - 1]];
  const [devGain, testGain] = [last.success - first.success, test.after - test.before];
  const [least, most] = test.gainInterval;
  return [
    {
      text: `On dev, success rose from ${score(first.success)} to ${score(last.success)}. The two intervals, ${span(first.interval)} and ${span(last.interval)}, do not overlap.`,
      holds: last.interval[0] > first.interval[1],
    },
    {
      text: `It had already reached ${score(early.success)} at step ${early.step}. All the later steps added ${counted(Math.round((last.success - early.success) * last.tasks), 'question')}, and stayed inside that step’s interval.`,
      holds: dev.slice(2).every(({ success }) => success > early.interval[0] && success < early.interval[1]),
    },
    {
      text: `On test, success rose from ${score(test.before)} to ${score(test.after)}. That gain of ${points(testGain)} is real, since its interval runs from ${Math.round(100 * least)} to ${points(most)}. But it is ${points(devGain - testGain)} less than the gain on dev.`,
      holds: least > 0 && devGain - testGain > 0.05,
    },
  ];
}

function trainingFindings({ train, dev }: RunRecord): Finding[] {
  const jump = mean(train.slice(1).map(({ success }, before) => Math.abs(success - train[before].success)));
  const { first, last } = SECOND_PASS;
  const length = last - first + 1;
  const [earlier, during, later] = [first - length, first, last + 1].map((from) =>
    mean(train.filter(({ step }) => step >= from && step < from + length).map(({ success }) => success)),
  );
  const [devEarlier, devDuring] = [first, last].map((end) => dev.findLast(({ step }) => step <= end) ?? dev[0]);
  return [
    {
      text: `Success in training moved by ${points(jump)} on average from one step to the next.`,
      holds: jump > 0.1,
    },
    {
      text: `In steps ${first} to ${last} it averaged ${score(during)}, against ${score(earlier)} in the ${length} steps before and ${score(later)} in the ${length} after. Yet dev went only from ${score(devEarlier.success)} at step ${devEarlier.step} to ${score(devDuring.success)} at step ${devDuring.step}.`,
      holds: during - Math.max(earlier, later) > 0.2 && devDuring.success - devEarlier.success < 0.05,
    },
  ];
}

function exampleFindings({ examples }: RunRecord): Finding[] {
  const [before, after] = (['before', 'after'] as const).map((side) => {
    const episodes = examples.map((each) => each[side]);
    // Its messages are the question, a query, the reply, and the second turn.
    const withRows = episodes.filter(({ messages }) => /\brows?\)$/.test(messages[2].content));
    return {
      passed: episodes.filter(({ success }) => success).length,
      withRows: withRows.length,
      calledAgain: withRows.filter(({ messages }) => messages[3].content.includes('<tool_call>')).length,
    };
  });
  return [
    {
      text: `Of the ${examples.length} examples, the agent passed ${before.passed} before and ${after.passed} after.`,
      holds: after.passed > before.passed,
    },
    {
      text: `It also picked up a bad habit. When its first query gave rows, it began another query instead of answering in ${after.calledAgain} of ${after.withRows} examples. Before training, it did so in ${before.calledAgain} of ${before.withRows}.`,
      holds: after.calledAgain / after.withRows - before.calledAgain / before.withRows > 0.5,
    },
  ];
}

export function findingsIn(run: RunRecord): Finding[] {
  return [...heldOutFindings(run), ...trainingFindings(run), ...exampleFindings(run)];
}

const { train, dev, test } = record;

export const geoquery: RecordedLesson = {
  id: 'geoquery',
  title: 'Reading a real run',
  before: [
    'The agents so far were toys. This lesson reads the record of a real language model, Granite 4.0 with 350 million weights, which trained for about an hour. Its tasks come from GeoQuery, a set of questions about the geography of the United States.',
    `**SQL** is the language in which a program asks a database for rows of data, and such a request is a **query**. The agent has two turns to write a query that answers the question, and it passes if its query returns the right rows. A **gold query** is a correct one, whose rows are used for that check and which the agent never sees. The agent trained for ${train.length} steps, each with 12 questions and 6 rollouts of each question.`,
    `We measured it on ${dev[0].tasks} dev questions as it trained, and we also used those to choose its instructions and settings. The **test** tasks are a second held-out set, which is used for no choice and only to report the result. There are ${test.tasks} of them here.`,
    'Any score depends on which tasks happened to be asked. A **95% interval** is a range around a score, worked out so that 19 times in 20 it holds the score that endless tasks of the same kind would give. The fewer the tasks, the wider it is.',
  ],
  question: `On dev, the agent gained ${Math.round(100 * (dev[dev.length - 1].success - dev[0].success))} percentage points. What will it gain on test?`,
  choices: [
    'It will gain the same, to within a point or two, since both sets are held out.',
    'It will gain, but the amount could easily differ by ten points.',
    'It will gain nothing, since it has only memorised its questions.',
  ],
  answer: 1,
  findings: findingsIn(record),
  after: [
    `One dev question is worth ${points(1 / dev[0].tasks)}, so read the band and not only the line. The gap between dev and test may be chance alone. Our choices may have added to it, because whatever is chosen on a set of tasks tends to suit that set. One run cannot tell these causes apart, and the test score is the one to report.`,
    'The thin line jumps because each step asks only 12 questions, and they are different ones each time. Its hump has another cause. By step 44 the run had been through all its 526 training questions. Its curriculum then set aside those whose group had all passed or all failed, which took away the hardest ones for a while. Dev, whose questions never change, shows no such leap.',
    '**Entropy** measures how unsure the policy is of its next token, and it is 0 when the policy is certain. The chart does not show it, but in this run it fell from 0.26 in the first five steps to 0.06 in steps 21 to 43. In those steps only a fifth of the groups were mixed, and a third always failed. So the agent had almost stopped exploring while it still had much to learn, which is a likely reason why dev levels off.',
    'Now read the examples. Asked about Oregon’s rivers, the trained agent knows that the column `traverse` holds a river’s states. But it then sends the same query again. To save time, we ended each training episode as soon as a query gave rows, so no reward ever depended on the turn after that. No curve shows this habit, which is why you should always read some episodes.',
  ],
};
