import { useEffect, useState } from 'preact/hooks';
import { messageOf } from '../../core/errors';

/** Neither is set while the question is open. */
export interface Answer<Value> {
  value?: Value;
  error?: string;
}

/** Asks again whenever `question` changes. Meanwhile it gives nothing or, with `keep`, the last answer. */
export function useAnswer<Question, Value>(
  question: Question | undefined,
  ask: (question: Question) => Promise<Value>,
  keep = false,
): Answer<Value> {
  const [last, setLast] = useState<Answer<Value> & { question?: Question }>({});
  useEffect(() => {
    if (!keep) setLast({});
    if (question === undefined) return;
    let current = true;
    ask(question).then(
      (value) => current && setLast({ question, value }),
      (error) => current && setLast({ question, error: messageOf(error) }),
    );
    return () => {
      current = false;
    };
  }, [question]);
  return keep || last.question === question ? last : {};
}
