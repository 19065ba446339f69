import type { JSX } from 'preact';
import { Notice } from '../notice';
import { useKept } from '../state/use-kept';
import type { ChatAgent } from './agents';
import { AnswerColumn } from './answer';
import { activityOf, logOf } from './conversation';

/** Every message so far, each with its answers side by side. What both sides have to say of it is said once. */
export function Rounds({ agent }: { agent: ChatAgent }): JSX.Element {
  const [{ rounds }] = useKept(logOf(agent));
  const { busy, draft } = activityOf(agent).get();
  return (
    <>
      {rounds.map(({ text, answers }, index) => {
        const live = busy === 'answering' && index === rounds.length - 1;
        const shared = answers[0].notices.filter((notice) => answers.every(({ notices }) => notices.includes(notice)));
        return (
          <section key={index} class="card stack" aria-label={`Message ${index + 1}`}>
            <p class="task" dir="auto">
              {text}
            </p>
            <div class={answers.length > 1 ? 'split even' : undefined}>
              {answers.map((answer) => (
                <AnswerColumn
                  key={answer.side}
                  answer={{ ...answer, notices: answer.notices.filter((notice) => !shared.includes(notice)) }}
                  live={live}
                  draft={live && draft?.side === answer.side ? draft.text : undefined}
                />
              ))}
            </div>
            {shared.map((notice) => (
              <Notice key={notice} kind="warning">
                {notice}
              </Notice>
            ))}
          </section>
        );
      })}
    </>
  );
}
