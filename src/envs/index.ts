import { ownSource, type RunConfig } from '../core/config';
import type { Dataset } from '../core/dataset';
import type { Environment } from '../core/environment';
import { InputError } from '../core/errors';
import { assistantEnvironment } from './assistant';
import { encyclopediaEnvironment } from './encyclopedia';
import { ownEnvironment } from './own';
import { searchEnvironment } from './search';

export { type Definition, defineEnvironment, type Reply, type Tool } from './define';
export { searchEnvironment } from './search';

function checkSearchable({ questions, passages }: Dataset): void {
  if (questions.length === 0) {
    throw new InputError(
      'The data has no questions. Add a file with rows such as {"question": "…", "answers": ["…"]}.',
    );
  }
  if (passages.length === 0) {
    throw new InputError(
      'The data has questions but no passages to search. Add a file with rows such as {"title": "…", "text": "…"}.',
    );
  }
}

/** The environment that `config.env` names. Only `search` reads the user's data. */
export function buildEnvironment({ env }: RunConfig, dataset: Dataset): Environment {
  if (env.name === 'assistant') return assistantEnvironment(env);
  if (env.name === 'encyclopedia') return encyclopediaEnvironment(env);
  if (env.name === 'own') return ownEnvironment(ownSource(env));
  checkSearchable(dataset);
  return searchEnvironment(dataset, env);
}
