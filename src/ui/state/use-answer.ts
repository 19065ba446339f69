import { useEffect, useState } from 'preact/hooks';
import { messageOf } from '../../core/errors';

/** Neither is set while the question is open. */
export interface Answer<Value> {
  value?: Value;
  error?: string;
}

/** Asks again whenever `question` changes, and aborts the old `signal`. Meanwhile it gives nothing or, with `keep`, the last answer. */
export function useAnswer<Question, Value>(
  question: Question | undefined,
  ask: (question: Question, signal: AbortSignal) => Promise<Value>,
  keep = false,
): Answer<Value> {
  const [last, setLast] = useState<Answer<Value> & { question?: Question }>({});
  useEffect(() => {
    if (!keep) setLast({});
    if (question === undefined) return;
    const stale = new AbortController();
    ask(question, stale.signal).then(
      (value) => stale.signal.aborted || setLast({ question, value }),
      (error) => stale.signal.aborted || setLast({ question, error: messageOf(error) }),
    );
    return () => stale.abort();
  }, [question]);
  return keep || last.question === question ? last : {};
}
