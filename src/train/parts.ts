import type { StartEvent } from '../core/events';
import type { Learner } from '../core/policy';
import type { RunStore } from '../core/run-store';
import type { Simulator, Teacher } from '../core/trajectory';
import type { CurriculumFactory } from '../rl/curriculum';
import type { Method } from '../rl/method';
import type { StepCredit } from '../rl/step-credit';

/** What a run hands to the loop. The simulator samples from the weights that the learner trains. */
export interface Parts {
  about: Pick<StartEvent, 'backend' | 'device' | 'model'>;
  simulator: Simulator;
  learner: Learner;
  method: Method;
  stepCredit?: StepCredit;
  /** For a warm start from a teacher or an endpoint, and for a method that needs a teacher's scores. */
  teacher?: Teacher;
  curriculum: CurriculumFactory;
  store: RunStore;
}
