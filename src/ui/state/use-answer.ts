import { useEffect, useState } from 'preact/hooks';
import { messageOf } from '../../core/errors';

/** Neither is set while the question is open. */
export interface Answer<Value> {
  value?: Value;
  error?: string;
}

/** Asks again whenever `question` changes, and never gives the answer to an earlier one. */
export function useAnswer<Question, Value>(
  question: Question | undefined,
  ask: (question: Question) => Promise<Value>,
): Answer<Value> {
  const [last, setLast] = useState<Answer<Value> & { question?: Question }>({});
  useEffect(() => {
    setLast({});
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
  return last.question === question ? last : {};
}
