import { ownSource, type RunConfig } from '../core/config';
import type { Dataset } from '../core/dataset';
import type { Environment } from '../core/environment';
import { InputError } from '../core/errors';
import { isOutside, type ServerAccess } from '../core/outside';
import { assistantEnvironment } from './assistant';
import { encyclopediaEnvironment } from './encyclopedia';
import { outsideEnvironment } from './outside';
import { ownEnvironment } from './own';
import { searchEnvironment } from './search';
import { sqlEnvironment } from './sql';

export { type Definition, defineEnvironment, type Reply, type Tool } from './from-definition';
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

/** The environment that `config.env` names. Only `search` and `sql` read the user's data, and only an outside one needs `access`. */
export function buildEnvironment(config: RunConfig, dataset: Dataset, access?: ServerAccess): Environment {
  const { env } = config;
  if (isOutside(env)) return outsideEnvironment(config, access);
  if (env.url !== undefined)
    throw new InputError(`The ${env.name} environment would ignore env.url. Set env.name to openenv or appworld.`);
  if (env.name === 'sql') return sqlEnvironment(dataset, env);
  const forSql = (['tables', 'queryBudget', 'stopAtRows', 'today'] as const).find((name) => env[name] !== undefined);
  if (forSql) throw new InputError(`The ${env.name} environment would ignore env.${forSql}. It is for the sql preset.`);
  if (env.name === 'assistant') return assistantEnvironment(env);
  if (env.name === 'encyclopedia') return encyclopediaEnvironment(env);
  if (env.name === 'own') return ownEnvironment(ownSource(env));
  checkSearchable(dataset);
  return searchEnvironment(dataset, env);
}
