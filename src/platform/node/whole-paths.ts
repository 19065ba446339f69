import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { RunConfig } from '../../core/config';
import { isUrl } from '../../data/download';

/** Paths are stored whole, so that a run resumes from any folder. A teacher's run that starts with `mark` is no path. */
export function withWholePaths(config: RunConfig, base = '.', mark?: string): RunConfig {
  const whole = (path: string): string => resolve(base, path);
  const modelAt = (name: string): string => (name.startsWith('.') || existsSync(whole(name)) ? whole(name) : name);
  const { model, run } = config.teacher;
  return {
    ...config,
    model: modelAt(config.model),
    data: config.data.map((path) => (isUrl(path) ? path : whole(path))),
    teacher: { model: model && modelAt(model), run: run && (mark && run.startsWith(mark) ? run : whole(run)) },
  };
}
