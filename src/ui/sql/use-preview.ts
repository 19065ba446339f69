import { useEffect, useState } from 'preact/hooks';
import { messageOf } from '../../core/errors';
import type { Answer } from '../state/use-answer';
import type { Draft } from '../workers/draft';
import type { SqlPreview } from '../workers/sql-preview';
import { connectSqlPreview } from '../workers/workers';

/** So that ticking several tables, or typing a setting, runs the gold queries once. */
const PAUSE_MS = 250;

/**
 * Each preview has a worker of its own, which ends when the form changes, since gold queries may take minutes. Meanwhile
 * the last preview is kept, and is not `fresh`.
 */
export function usePreview({ preset, settings, data }: Draft): Answer<SqlPreview> & { fresh: boolean } {
  const relevant = Object.entries(settings).filter(([path]) => /^(env\.|columns$|warmStart\.source$)/.test(path));
  const key = JSON.stringify(relevant);
  const [last, setLast] = useState<Answer<SqlPreview> & { key?: string; data?: File[] }>({});
  useEffect(() => {
    let worker: ReturnType<typeof connectSqlPreview> | undefined;
    let current = true;
    const timer = setTimeout(async () => {
      worker = connectSqlPreview();
      const answer = await worker
        .call((remote) => remote.previewSql({ preset, settings: Object.fromEntries(relevant) }, data))
        .then(
          (value) => ({ value }),
          (error) => ({ error: messageOf(error) }),
        );
      worker.close();
      if (current) setLast({ ...answer, key, data });
    }, PAUSE_MS);
    return () => {
      current = false;
      clearTimeout(timer);
      worker?.close();
    };
  }, [key, data]);
  return { value: last.value, error: last.error, fresh: last.key === key && last.data === data };
}
