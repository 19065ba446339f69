/** A simulator worker for the toy task. Under the model names below, one task's grading goes wrong. */
import { expose } from 'comlink';
import { fromDefinition } from '../../../src/envs/from-definition';
import { simulatorApi } from '../../../src/rollout/simulator-api';
import { toyDefinition } from '../../support/toy';

const mishaps = {
  'endless-loop'() {
    for (;;);
  },
  crash: () =>
    new Promise(() =>
      setTimeout(() => {
        throw new Error('out of luck');
      }),
    ),
};

function build({ model }) {
  const grade = (context) =>
    (context.task.door + context.task.secret === 'bd' && mishaps[model]?.()) || toyDefinition.grade(context);
  return fromDefinition({ ...toyDefinition, grade });
}

expose(simulatorApi(build));
