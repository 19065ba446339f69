import type { RunConfig } from '../core/config';
import type { Dataset } from '../core/dataset';
import type { Environment } from '../core/environment';
import { InputError } from '../core/errors';
import { searchEnvironment } from './search';

export { type Definition, defineEnvironment, type Reply, type Tool } from './define';
export { searchEnvironment } from './search';

/** The environment that `config.env` names, on the user's data. */
export function buildEnvironment(config: RunConfig, dataset: Dataset): Environment {
  if (dataset.questions.length === 0) {
    throw new InputError(
      'The data has no questions. Add a file with rows such as {"question": "…", "answers": ["…"]}.',
    );
  }
  if (dataset.passages.length === 0) {
    throw new InputError(
      'The data has questions but no passages to search. Add a file with rows such as {"title": "…", "text": "…"}.',
    );
  }
  return searchEnvironment(dataset, config.env);
}
