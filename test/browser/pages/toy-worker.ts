/** A simulator worker for the toy task. Under the model names below, one task's grading goes wrong. */
import { expose } from 'comlink';
import { defineEnvironment } from '../../../src/envs';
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
  const grade = (state) => (state.door + state.secret === 'bd' && mishaps[model]?.()) || toyDefinition.grade(state);
  return defineEnvironment({ ...toyDefinition, grade });
}

expose(simulatorApi(build));
