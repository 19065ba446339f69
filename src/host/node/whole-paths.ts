import { resolve } from 'node:path';
import type { RunConfig } from '../../core/config';
import { isUrl } from './files';
import { isFolderName } from './platform';

/** Paths are stored whole, so that a run resumes from any folder. */
export function withWholePaths(config: RunConfig): RunConfig {
  const whole = (name: string): string => (isFolderName(name) ? resolve(name) : name);
  const { model, run } = config.teacher;
  return {
    ...config,
    model: whole(config.model),
    data: config.data.map((path) => (isUrl(path) ? path : resolve(path))),
    teacher: { model: model && whole(model), run: run && resolve(run) },
  };
}
